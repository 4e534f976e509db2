"""One SymPy script per result. Each defines `derive()`, which checks its steps and declares its kernels."""
