"""The nearest class mean, on denoised Fourier coefficients."""
