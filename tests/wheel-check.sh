#!/usr/bin/env bash
# Builds the Python package and tests it in a clean environment outside the checkout: first as a wheel with networks,
# then from a git URL without libtorch.
set -euo pipefail
cd "$(dirname "$0")/.."
checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# The tests' profile, most of which is built already.
export MATURIN_PEP517_ARGS="--profile dev" CARGO_TARGET_DIR=$checkout/target

python3 -m venv "$scratch/venv"
export PATH=$scratch/venv/bin:$PATH
./libtorch-setup.sh pip wheel --quiet --no-deps --wheel-dir "$scratch" .
cd "$scratch"
pip install --quiet evenkeel-*.whl --requirement "$checkout/tests/package/requirements.txt"
pytest -q -p no:cacheprovider "$checkout/tests/package"
python "$checkout/tests/package/beside_pytorch.py"

pip uninstall --quiet --yes evenkeel
# Unoptimised, since pip's clone is built afresh.
MATURIN_PEP517_ARGS+=" --config profile.dev.package.evenkeel.opt-level=0"
env -u LIBTORCH pip install --quiet "git+file://$checkout"
echo '{datasets: [iris0], samplers: [smote], classifiers: [{python: {class: sklearn.svm.SVC}}]}' >spec.yaml
evenkeel run --quiet spec.yaml
[[ $(grep -c ',ok,' runs/spec/results.csv) == 5 ]]
use='import evenkeel; evenkeel.over_sampling.BIDC2().fit_resample([[0], [1], [2], [3], [4]], [0, 0, 0, 1, 1])'
if python -c "$use" 2>refusal; then exit 1; fi
grep "get it with: bash .*libtorch-setup.sh .*pip install .*git+file://" refusal
