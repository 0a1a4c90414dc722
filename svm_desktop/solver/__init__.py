"""Arrays in, arrays out: kernels, SMO, many classes and calibration."""
