import os

# A compiled kernel's parts cannot be called from Python, so their tests run in a process of their own.
collect_ignore = [] if os.environ.get("NUMBA_DISABLE_JIT") == "1" else ["uncompiled"]
