# Each target creates its virtual environment on first use. Needs Python 3.10 or newer.
PYTHON ?= python3

ifdef ROS_DISTRO
# A sourced ROS supplies rclpy. Keep the NumPy that it was built against, and a Jetson's own torch.
VENV ?= .venv-$(ROS_DISTRO)
VENV_FLAGS := --system-site-packages
PINS = "numpy~=$$($(PYTHON) -c 'import numpy; print(numpy.__version__)')"
else
VENV ?= .venv
PINS := --constraint constraints.txt
# The ROS wheels exist for Linux x86_64 only. Elsewhere the ROS tests skip and the demo says what to do.
ifeq ($(shell uname -sm),Linux x86_64)
ROS_WHEELS := [standalone]
endif
endif

BIN := $(VENV)/bin
INSTALL = $(BIN)/python -m pip install $(PINS) --editable

# Passed through the environment, so that a file name is never read as shell or make syntax.
unexport SOURCE
export DEMO_SOURCE := $(value SOURCE)

.PHONY: demo test quick lint installs

demo: $(VENV)/.installed
	@$(BIN)/uw-enhance demo $${DEMO_SOURCE:+"$$DEMO_SOURCE"}

test: $(VENV)/.installed-dev
	$(BIN)/python -m pytest

quick: $(VENV)/.installed-dev
	$(BIN)/python -m pytest -m "not slow" --ignore=test/training

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

installs: $(VENV)/.installed-dev
	$(BIN)/python test/matrix.py newest floors

$(VENV)/.installed: setup.py package.xml requirements.txt constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 10) or sys.exit("Needs Python 3.10 or newer: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv $(VENV_FLAGS) $(VENV)
	$(INSTALL) ".$(ROS_WHEELS)"
	@touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(INSTALL) ".[dev,train]"
	@touch $@
