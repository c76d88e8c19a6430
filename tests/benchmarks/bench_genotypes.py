"""What a simulated PLINK set of ADNI1's size adds to `alzflow check` and to `alzflow run`."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from alzflow.cohort.genotypes.genome import genes, landmarks
from children import ALZFLOW, measure

PEOPLE = 800
MARKERS = int(sys.argv[1]) if sys.argv[1:] else 600_000
LIMIT_SECONDS = 10


def write_plink(prefix):
    random = np.random.default_rng(0)
    places = {name: builds["hg18"] for name, builds in landmarks().items()}
    in_genes = [gene for on_chromosome in genes("hg18").values() for gene in on_chromosome]
    for number in range(MARKERS - len(places)):
        # Chips are denser in genes.
        if number % 1000 == 0:
            gene = random.choice(in_genes)
            place = gene.chromosome, random.integers(gene.start, gene.end)
        else:
            place = number % 22 + 1, random.integers(1, 140_000_000)
        places[f"rs9{number:08d}"] = place
    lines = (f"{where}\t{name}\t0\t{at}\tA\tG\n" for name, (where, at) in places.items())
    prefix.with_suffix(".bim").write_text("".join(lines))
    prefix.with_suffix(".fam").write_text("".join(f"1 p{n} 0 0 1 -9\n" for n in range(PEOPLE)))
    with prefix.with_suffix(".bed").open("wb") as bed:
        bed.write(b"\x6c\x1b\x01")
        for _ in range(PEOPLE // 4):
            bed.write(random.bytes(MARKERS))


def in_new_study(root, name, genotypes, *command):
    """Seconds, and the megabytes of the largest process."""
    study = root / name
    study.mkdir()
    (study / "config.yaml").write_text(f"cohort: {{sheet: ../people.csv, genotypes: {genotypes}}}")
    cost = measure(ALZFLOW, command[0], study, *command[1:])
    return cost.seconds, cost.megabytes


def main():
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        rows = "".join(f"p{n},{('CN', 'AD')[n % 2]}\n" for n in range(PEOPLE))
        (root / "people.csv").write_text("participant,diagnosis\n" + rows)
        write_plink(root / "chip")
        print(f"Simulated PLINK set: {PEOPLE} people, {MARKERS:,} SNPs")
        added = []
        for command in (["check"], ["run", "features", "--cores", "1"]):
            without, _ = in_new_study(root, f"{command[0]}-without", "[]", *command)
            seconds, megabytes = in_new_study(root, command[0], "[../chip]", *command)
            added.append(seconds - without)
            print(f"  {command[0]}: {added[-1]:.1f} s more than without; peak {megabytes:.0f} MB")
        header = (root / "run/results/features/snp.tsv").read_text().partition("\n")[0]
        print(f"  {len(header.split()) - 2} SNPs in the block")
    return int(MARKERS <= 600_000 and max(added) >= LIMIT_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
