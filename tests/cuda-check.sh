#!/usr/bin/env bash
# cuda-check.sh BINARY [DEVICE]
#
# Checks that the CPU and a GPU agree, and times a sweep of 500 GANs against a PyTorch loop on the same card.
# Needs only the binary, this checkout and PyTorch 2.11. DEVICE is cuda by default; cpu tries the script itself.
set -euo pipefail
evenkeel=$(realpath "$1")
device=${2:-cuda}
checkout=$(realpath "$(dirname "$0")/..")
LD_LIBRARY_PATH=$(python3 -c 'import torch; print(torch.__path__[0])')/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export LD_LIBRARY_PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

echo "== The ELM solution and one training step"
"$evenkeel" doctor --device "$device"

echo "== Sweep metrics, in distribution"
cat >agree.yaml <<'SPEC'
datasets: [ecoli2, glass0]
protocol: {folds: 5, repeats: 4}
samplers:
  - bidc1
  - bidc2
  - ac_gan
  - mfc_gan
  - wgan_gp
  - vae
  - gan: {g_hidden: 64x32, normalisation: layer, d_dropout: 0.1, steps: 300}
  - flow: {hidden: 64x64}
  - tab_ddpm: {hidden: 64x64, steps: 300}
  - tvae: {batch: 64, steps: 300}
  - ctgan: {g_hidden: 64x64, d_hidden: 64x64, batch: 100, steps: 300}
classifiers: [svm]
SPEC
"$evenkeel" run --quiet agree.yaml --out here --device cpu >/dev/null
"$evenkeel" run --quiet agree.yaml --out there --device "$device" >/dev/null
python3 - <<'PYTHON'
import csv, statistics, sys

here, there = (list(csv.DictReader(open(f"{folder}/results.csv"))) for folder in ("here", "there"))
agree = len(here) == len(there) == 440
for sampler in dict.fromkeys(row["sampler"] for row in here):
    for metric in ("f1", "g_mean", "roc_auc", "silhouette"):
        gaps = [float(b[metric]) - float(a[metric]) for a, b in zip(here, there) if a["sampler"] == sampler]
        mean, allowed = statistics.mean(gaps), 0.005 + 3 * statistics.stdev(gaps) / len(gaps) ** 0.5
        agree &= abs(mean) <= allowed
        print(f"{sampler:8} {metric:10} differs by {mean:+.4f}; {allowed:.4f} is allowed")
sys.exit(0 if agree else "the devices disagree")
PYTHON

echo "== A tuned sweep, on the CPU and then on the device"
cat >tuned.yaml <<'SPEC'
datasets: [yeast3]
samplers: [{flow: {passes: [50, 100]}}]
classifiers: [svm]
tune: {metric: f1}
SPEC
for place in cpu "$device"; do
    time "$evenkeel" run --quiet tuned.yaml --out "$(mktemp -d -p .)" --device "$place" >/dev/null
done

echo "== 500 GANs"
echo '{datasets: [yeast3], protocol: {repeats: 100}, samplers: [gan], classifiers: [majority]}' >many.yaml
started=$(date +%s.%N)
"$evenkeel" run --quiet many.yaml --device "$device" >/dev/null
ended=$(date +%s.%N)
loop=$(python3 "$checkout/benches/gan_peer.py" "$device" 5 130 8 32 64 32)
awk -v started="$started" -v ended="$ended" -v loop="$loop" 'BEGIN {
    ours = ended - started
    printf "evenkeel %.1f s, start-up included; PyTorch %.0f s, from 5 models; %.0f times as fast (the target is 50)\n",
        ours, 500 * loop, 500 * loop / ours
}'
