"""`uw-enhance doctor`: what is wrong with a set-up, and with a camera's topic."""
