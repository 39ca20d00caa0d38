"""How kernels are compiled and cached, portable SIMD, and connected regions."""
