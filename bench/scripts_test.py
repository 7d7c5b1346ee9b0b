"""Tests ferry_bench's command line and the scripts that read its CSV. usage: FERRY_BENCH"""

import csv
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

HERE = Path(__file__).resolve().parent
CHART, COMPARE = HERE.parent / "scripts" / "chart.py", HERE / "compare.py"
BENCH = sys.argv.pop(1)

TABLE = """\
model,command,case,operation,against,size,threads,unit,ferry,baseline
"Café <&>, rev 2",shapes,<slow>,send,best by hand (flatten),1000,16,seconds,0.04,0.01
"Café <&>, rev 2",shapes,tree,send,best by hand (flatten),10,16,seconds,0.5,0.001
"Café <&>, rev 2",shapes,tree,send,best by hand (flatten),1000,1,seconds,0.04,0.16
"Café <&>, rev 2",shapes,tree,send,best by hand (flatten),1000,16,seconds,0.01,0.16
"Café <&>, rev 2",shapes,tree,send,by hand (table),1000,16,seconds,0.01,0.9
"Café <&>, rev 2",steps,exchange,step,two bare pinned copies,4000000,0,seconds,6e-5,5e-5
"Café <&>, rev 2",steps,exchange,step,"ferry, with no directions",4000000,0,seconds,6e-5,0.012
"""


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, encoding="utf-8")


class InFolder(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.table, self.other = Path(folder.name, "à table.csv"), Path(folder.name, "an output")

    def bench(self, *arguments: str) -> str:
        """Also writes self.table."""
        done = run(BENCH, "--quick", "--device", "cpu", "--csv", self.table, *arguments)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout


class BenchTest(InFolder):
    def test_the_csv_has_the_rows_of_all_chosen_cases_and_threads(self) -> None:
        self.bench("shapes", "--threads", "1,3", "--sizes", "1x", "trie", "hash")
        with self.table.open(encoding="utf-8", newline="") as file:
            sends = [row for row in csv.DictReader(file) if row["operation"] == "send"]
        self.assertEqual(
            [(row["case"], row["threads"]) for row in sends],
            [("trie", "1"), ("trie", "3"), ("hash", "1"), ("hash", "3")],
        )

    def test_targets_are_shown_only_if_asked_for(self) -> None:
        self.assertNotIn("must", self.bench("cliffs") + self.table.read_text(encoding="utf-8"))
        self.assertIn("must", self.bench("cliffs", "--targets"))

    def test_a_mistake_is_named(self) -> None:
        for *arguments, wrong in (
            ("shape",),
            ("shapes", "oak"),
            ("shapes", "--threads", "0"),
            ("shapes", "--sizes", "3k"),
            ("cliffs", "--quick", "--device", "cpu", "--csv", str(self.other / "absent.csv")),
        ):
            done = run(BENCH, *arguments, wrong)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(wrong, done.stderr.splitlines()[0])


class ChartTest(InFolder):
    def draw(self, chart: str, table: str | None = None) -> ElementTree.Element:
        if table is not None:
            self.table.write_bytes(table.encode())
        done = run(sys.executable, CHART, chart, self.table, "-o", self.other)
        self.assertEqual(done.returncode, 0, done.stderr)
        return ElementTree.parse(self.other).getroot()

    def words(self, chart: str, table: str | None = None) -> str:
        return "|".join(text.text or "" for text in self.draw(chart, table).findall("{*}text"))

    def test_bars_are_logarithmic_and_meet_at_one(self) -> None:
        bars = self.draw("summary", TABLE).findall("{*}rect")[1:4]
        self.assertEqual([bar.get("class") for bar in bars], ["first", "second", "first"])
        sixteen, four, quarter = (float(bar.attrib["width"]) for bar in bars)
        self.assertAlmostEqual(sixteen, 2 * four, delta=0.2)
        self.assertAlmostEqual(quarter, four, delta=0.2)
        starts = [float(bar.attrib["x"]) for bar in bars]
        self.assertAlmostEqual(starts[2] + quarter, starts[0], delta=0.2)

    def test_the_summary_has_all_cores_one_core_and_a_step(self) -> None:
        words = self.words("summary", TABLE)
        self.assertIn("tree|16.0×|10.0 ms|160 ms|4.0×|40.0 ms|160 ms", words)
        self.assertRegex(words, r"everything\|12.0 ms\|.*constant\|60.0 µs\|by hand.*\|50.0 µs")

    def test_text_stays_text(self) -> None:
        words = self.words("shapes", "\ufeff" + TABLE.replace("\n", "\r\n"))
        self.assertIn("|<slow>|", words)
        self.assertIn("|Café <&>, rev 2. ", words)

    def test_other_text_is_refused(self) -> None:
        for table, why in (
            ("", "expected rows of ferry_bench shapes"),
            ("case ferry\ntree 4\n", "was not written by ferry_bench"),
            (TABLE.replace("steps", "trip"), "expected rows of ferry_bench steps"),
            (TABLE.replace("rev 2", "rev 3", 1), "more than one device"),
        ):
            self.table.write_bytes(table.encode())
            done = run(sys.executable, CHART, "summary", self.table, "-o", self.other)
            self.assertRegex(done.stderr, f"^error: .*{why}")
            self.assertFalse(self.other.exists())

    def test_it_reads_what_the_benchmark_writes(self) -> None:
        self.bench("shapes", "--threads", "1,2", "trie", "xml")
        for chart in ("shapes", "cores", "size"):
            self.assertLessEqual({"trie", "xml"}, set(self.words(chart).split("|")))


class CompareTest(InFolder):
    def test_the_worst_change_comes_first(self) -> None:
        self.table.write_text(TABLE, encoding="utf-8")
        self.other.write_text(TABLE.replace("0.5,", "2,"), encoding="utf-8")
        worst = run(sys.executable, COMPARE, self.table, self.other).stdout.splitlines()[1]
        self.assertEqual(worst.split(), ["tree", "10", "send", "16", "500", "2000", "0.25x"])


if __name__ == "__main__":
    unittest.main()
