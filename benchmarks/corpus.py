"""`ape corpus` and `ape train`: peak memory and speed at two sizes, and quality on real post-edits.

    python benchmarks/corpus.py [--sizes N ...] [--words N] [--only COMMAND ...] [--folder DIR]
    python benchmarks/corpus.py --corpora CORPORA

CORPORA is a folder of folders that hold line-aligned STEM.src, STEM.mt and STEM.pe files, each with its
language pair in its name, as in wmt19-en-de-nmt. Needs a POSIX system.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, islice, product
from pathlib import Path
from random import Random

from ape_engine.formats.plain import read_triplets, stream_triplets, write_triplets
from ape_engine.text.segment import Triplet

COMMANDS = {
    "clean": "clean in out --exclude real",
    "prepare": "prepare in out --aggressive",
    "restore": "restore out out",
    "select": "select in out --like real",
    "mix": "mix out --synthetic in --real real --times 1",
    "split": "split in out --last 1400",
    "synthesise": "synthesise out --src in.src --ref in.pe --like real",
    "train": "train --preset uds --copy-head --train in --valid real --out model --max-steps 30",
}
REAL = 5000  # triplets that stand for the real data
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnrstw" for vowel in "aeiou"]
WORDS = ["".join(parts) for parts in islice(product(SYLLABLES, repeat=3), 0, None, 7)]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def write_corpus(stem: Path, count: int, words: int = 4, seed: int = 0) -> None:
    """Untokenised triplets of `words` made-up words to a line. Half of the mts have one wrong word."""
    write_triplets(stem, islice(made_up(words, Random(seed)), count))


def made_up(words: int, random: Random) -> Iterator[Triplet]:
    while True:
        source = random.choices(WORDS, cum_weights=ZIPF, k=words)
        pe = [word[::-1] for word in source]
        mt = pe.copy()
        if random.random() < 0.5:
            mt[random.randrange(words)] = random.choice(WORDS)[::-1]
        yield Triplet(*(" ".join(line).capitalize() + "." for line in (source, mt, pe)))


def measure(command: str, folder: Path) -> tuple[float, float]:
    """Peak resident MB and CPU seconds of the command in a process of its own."""
    arguments = [
        *([] if command.startswith("train") else ["corpus"]),
        *command.split(),
        "--source-lang",
        "en",
        "--target-lang",
        "de",
    ]
    script = "from ape_engine.cli.ape import main; main()"
    with subprocess.Popen(
        [sys.executable, "-c", script, *arguments],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(output.decode())
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), usage.ru_utime + usage.ru_stime


def report_memory(sizes: list[int], words: int, parent: Path | None, labels: list[str]) -> None:
    print(f"{'command':12}{'triplets':>12}{'peak MB':>10}{'per CPU second':>16}")
    with tempfile.TemporaryDirectory(dir=parent) as name:
        folder = Path(name)
        write_corpus(folder / "real", REAL, words, seed=1)
        for size in sizes:
            write_corpus(folder / "in", size, words)
            shutil.rmtree(folder / "model", ignore_errors=True)
            for label in labels:
                peak, seconds = measure(COMMANDS[label], folder)
                print(f"{label:12}{size:12,}{peak:10.0f}{size / seconds:16,.0f}", flush=True)


def report_cleaning(corpora: Path, lines: int) -> None:
    """Real post-edits are almost all sound, so their drops bound the false ones. Swapped, all are wrong."""
    from ape_engine.neural.corpus.cleaning import Cleaning, cleaned

    with tempfile.TemporaryDirectory() as scratch:
        for stem in largest_stems(corpora):
            cleaning, triplets = Cleaning(*stem.parent.name.split("-")[1:3]), read_triplets(stem)[:lines]
            dropped, caught = Counter[str](), Counter[str]()
            list(cleaned(triplets, cleaning, Path(scratch), dropped=dropped))
            swapped = [Triplet(pe, source, source) for source, _, pe in triplets[:500]]
            list(cleaned(swapped, cleaning, Path(scratch), dropped=caught))
            share = (caught["wrong language"] + caught["wrong script"]) / len(swapped)
            print(f"{stem.parent.name:22}{len(triplets):7,}  swapped caught {share:4.0%}  {dict(dropped)}")


def report_noise(corpora: Path) -> None:
    """Learns from each train set, and adds noise to the post-edits of its dev set."""
    from ape_engine.neural.corpus.edit_statistics import learn_edits
    from ape_engine.neural.corpus.noise import noised

    for path in sorted(corpora.glob("wmt*/dev.pe")):
        real = read_triplets(path.with_suffix(""))
        statistics = learn_edits(islice(stream_triplets(path.with_name("train")), 5000))
        synthetic = list(noised(((source, pe) for source, _, pe in real), statistics))
        print(f"{path.parent.name:22}real {edit_figures(real)}   synthetic {edit_figures(synthetic)}")


def edit_figures(triplets: list[Triplet]) -> str:
    from ape_engine.text.ter import Operation, align

    made = Counter(step.operation for _, mt, pe in triplets for step in align(mt, pe, tokenised=True).steps)
    ter = 100 * made.total() / sum(len(pe.split()) for _, _, pe in triplets)
    untouched = sum(mt == pe for _, mt, pe in triplets) / len(triplets)
    mix = " : ".join(f"{100 * made[operation] / made.total():.0f}" for operation in Operation)
    return f"TER {ter:.1f}, untouched {untouched:.0%}, ins : del : sub : shift {mix}"


def largest_stems(corpora: Path) -> Iterator[Path]:
    for folder in sorted({path.parent for path in corpora.glob("*/*.pe")}):
        yield max(folder.glob("*.pe"), key=lambda path: path.stat().st_size).with_suffix("")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--words", type=int, default=4, help="to a made-up line")
    parser.add_argument("--only", nargs="+", choices=COMMANDS, default=list(COMMANDS))
    parser.add_argument("--folder", type=Path, help="where the made-up corpus is kept meanwhile")
    parser.add_argument("--corpora", type=Path, help="measure cleaning and noise on these instead")
    parser.add_argument("--lines", type=int, default=3000, help="of each corpus to clean")
    arguments = parser.parse_args()
    if arguments.corpora:
        report_cleaning(arguments.corpora, arguments.lines)
        report_noise(arguments.corpora)
    else:
        report_memory(arguments.sizes, arguments.words, arguments.folder, arguments.only)


if __name__ == "__main__":
    main()
