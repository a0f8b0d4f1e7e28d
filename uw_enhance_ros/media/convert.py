"""The released name of `convert.run.convert`."""

from uw_enhance_ros.convert.run import convert as convert
