#!/bin/sh
# Install the wheel outside the checkout, and run the demo without R and then with it.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"${PYTHON:-python3}" -m venv "$work/env"
"$work/env/bin/pip" wheel --quiet --no-deps --wheel-dir "$work" .
cd "$work"
wheel=$(ls ./*.whl)

env/bin/pip install --quiet "$wheel"
for package in parity python_impl r_reference; do
  test -f env/lib/python*/site-packages/"$package"/py.typed
done
env/bin/parity demo >without-r.txt
grep -q "The exact port is identical to R" without-r.txt
grep -q "a recording of" reports/compare-*/report.md
grep -qi "stacking" without-r.txt
test -f reports/check-*/report.html

RPY2_CFFI_MODE=ABI env/bin/pip install --quiet "$wheel[r]"
env/bin/parity setup-r
env/bin/parity demo --trees 50 >with-r.txt
grep -q "The exact port is identical to R" with-r.txt
echo "lm(dist ~ speed, cars)" >script.R
env/bin/parity audit script.R >/dev/null 2>&1
echo "The wheel works, without R and with it."
