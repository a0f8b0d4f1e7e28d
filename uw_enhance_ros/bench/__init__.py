"""`uw-enhance bench`: timing, and a device against the CPU."""
