import importlib
import os
import platform
import sys

NAMES = ["forest", "memory", "commands", "checks", "from_r", "reading", "noise", "verdicts"]

if __name__ == "__main__":
    chosen = sys.argv[1:] or NAMES
    if unknown := set(chosen) - set(NAMES):
        sys.exit(f"There is no benchmark {unknown}; choose from {NAMES}.")
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in chosen:
        print(f"\n## {name}\n", flush=True)
        importlib.import_module(f"benchmarks.{name}").main()
