"""The HTML report, as a real browser shows it."""

import bz2
import csv
import gzip
import os
import random
import re
import resource
import shutil
import signal
import subprocess

import pytest

from browser import Browser
from harness import ROOT, missing, of_type, write_sparse

MIB = 1 << 20
PHONE, DESKTOP = 390, 1280
HELPERS = """
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((element) => element.textContent.trim());
const spans = (selector) => all(selector).map((element) => {
  const { left, right } = element.getBoundingClientRect();
  return [Math.round(left), Math.round(right)];
});
const fixes = (kind) => texts(`.fixes tbody tr:not([hidden]) ${kind}`);
const choose = (id, value) => {
  const control = document.getElementById(id);
  control.value = value;
  ["input", "change"].forEach((name) => control.dispatchEvent(new Event(name, { bubbles: true })));
};
const cells = (name) => texts(`.findings [data-name=${name}]`);
"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    chromium = shutil.which("chromium")
    if not chromium:
        missing("missing prerequisite: Chromium, for the report (Debian: chromium)")
    running = Browser(chromium, tmp_path_factory.mktemp("profile"))
    yield running
    running.close()


@pytest.fixture
def evaluate(browser):
    """The value of a JavaScript expression in a page, or with None in the page that is open."""

    def in_browser(page, expression, **screen):
        if page:
            browser.open(page, **screen)
        return browser.evaluate(f"{{ {HELPERS} {expression} }}")

    return in_browser


@pytest.fixture
def report(cli, tmp_path):
    """Writes the page, with paths taken from the test's folder."""

    def write(*args, **options):
        cli.run("report", *args, "--out=report.html", cwd=tmp_path, **options)
        return tmp_path / "report.html"

    return write


@pytest.fixture
def page_of_400_blocks(report, tmp_path):
    """Record 8,726 is over the limit, and task 213 owns it."""
    line = b"x" * 99 + b"\n"
    (tmp_path / "a.txt").write_bytes(line * 8725 + b"y" * 1967 + b"\n" + line * 7639)
    return report("a.txt", "--block-size=4k", "--max-length=1k")


def test_a_giant_record_lies_over_the_idle_tasks(cli, evaluate, tmp_path):
    data, page = tmp_path / "giant.txt", tmp_path / "report.html"
    write_sparse(data, b"a\n" * 1000, 500 * MIB, b"\n", b"b\n" * 1000, 20 * MIB, b"\n")
    cli.run("report", data, "--out", page)
    verdict, blocks, splits, idle, dies, (giant,), preview, causes = evaluate(
        page,
        """[texts("h1"), spans(".lane .block"), spans(".split[aria-label]"),
            spans(".lane .idle"), spans(".lane .dies"), spans(".lane .oversized"),
            texts(".preview")[0], all("h4").map((h4) => h4.firstChild.data.trim())]""",
    )
    assert verdict == ["1 finding in 1 file"]
    assert (len(blocks), sorted(splits)[:3]) == (5, blocks[:3])
    assert (dies, idle) == (blocks[:1], blocks[1:3])
    assert giant[0] == blocks[0][0] and idle[-1][1] < giant[1] < blocks[3][1]
    assert preview.startswith(r"\0\0") and causes == ["Record over the limit", "Run of NUL bytes"]


def test_the_table_sorts_by_number_and_by_name(cli, evaluate, tmp_path):
    cli.run(
        "report", "samples", "--exclude=vendor.csv", "--out", tmp_path / "report.html", cwd=ROOT
    )
    by_max, reversed_max, by_name = evaluate(
        tmp_path / "report.html",
        """[10, 10, 0].map((column) => {
            all(".sortable button")[column].click();
            return texts(`.sortable td:nth-child(${column + 1})`);
        })""",
    )
    assert by_max == ["43,014", "519", "465", "58"] == reversed_max[::-1]
    assert by_name == sorted(by_name) and len(by_name) == 4


def test_names_and_previews_stay_text(cli, evaluate, tmp_path):
    markup = "\"'><img src=x onerror=document.title=1>&amp;@@script@@`"
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / markup).write_text(f"</td><script>document.title=1</script>{'x' * 9}\n")
    (tmp_path / "in" / f"{markup}.gz").write_text("not gzip")
    cli.run("report", "in", "--max-length=5", "--out=report.html", cwd=tmp_path, status=2)
    title, scripts, loaders, heading, cell, preview, error = evaluate(
        tmp_path / "report.html",
        """[document.title, all("script").length, all("img, link, [src], [href^=http]").length,
            ...["h3", ".sortable a", ".preview", "#errors li"].map((kind) => texts(kind)[0])]""",
    )
    assert (title, scripts, loaders) == ("in: 1 finding in 1 of 2 files \N{EN DASH} recspan", 1, 0)
    assert heading == cell == f"in/{markup}"
    assert preview.startswith("</td><script>") and error.startswith(f"in/{markup}.gz")


def test_it_follows_the_colour_scheme(cli, evaluate, tmp_path):
    page = tmp_path / "report.html"
    cli.run("report", "-", "--out", page, input=b"a\n")
    colours = """["color", "backgroundColor"].map(
        (name) => +getComputedStyle(document.body)[name].match(/\\d+/)[0])"""
    ink, paper = evaluate(page, colours)
    dark_ink, dark_paper = evaluate(page, colours, dark=True)
    assert max(ink, dark_paper) < 60 and min(paper, dark_ink) > 200


def test_100000_files_fit_in_5_mb_and_the_page_says_what_it_left_out(cli, evaluate, tmp_path):
    # Links to one folder make the files without the cost of writing them.
    (tmp_path / "real").mkdir()
    (tmp_path / "in").mkdir()
    for index in range(500):
        (tmp_path / "real" / f"{'&' * 100}{index}").write_text("xxx\n" * (1 + index % 3))
    for index in range(200):
        (tmp_path / "in" / str(index)).symlink_to(tmp_path / "real")
    (tmp_path / "in" / "worst").write_text("x" * 99)
    cli.run("report", "in", "--max-length=2", "--out=report.html", cwd=tmp_path)
    assert (tmp_path / "report.html").stat().st_size < 5_000_000
    first, listed, left_out = evaluate(
        tmp_path / "report.html",
        '[texts("h3")[0], all(".sortable tbody tr").length, texts("#files .left-out")[0]]',
    )
    assert first == "in/worst" and listed > 1000
    assert f"Left out: {100_001 - listed:,} more files" in left_out


def test_it_replaces_an_older_page_but_no_input(cli, tmp_path):
    for name in ("a.txt", "report.html"):
        (tmp_path / name).write_text("old\n")
    refusal = cli.run("report", ".", "--out=a.txt", cwd=tmp_path, status=2)
    assert b"one of the inputs" in refusal.stderr
    cli.run("report", "a.txt", "--out=report.html", cwd=tmp_path)
    assert (tmp_path / "a.txt").read_text() == "old\n"
    assert (tmp_path / "report.html").read_text().startswith("<!doctype html>")


def test_files_that_cannot_be_trusted_are_in_the_headline_and_the_table(report, evaluate, tmp_path):
    files = {
        "gzip.txt": (gzip.compress(b"a\n"), "misread"),
        "table.parquet": (b"PAR1\x15\x04" + bytes(40), "misread"),
        "utf16.txt": ("one\ntwo\n".encode("utf-16"), "misread"),
        "empty.log": (b"", "empty"),
        "cut.gz": (gzip.compress(b"a\n")[:-9], "unreadable"),
        "mixed.txt": (b"a\nb\rc\n", "warning"),
        "sound.txt": (b"a\n", "passes"),
    }
    for name, (content, _) in files.items():
        (tmp_path / name).write_bytes(content)
    rows = 'all(".sortable tbody tr").map((row) => [...row.cells].map((cell) => cell.innerText))'
    headline, table = evaluate(report(*files, status=2), f'[texts("h1 span"), {rows}]')
    assert "--codec gzip" in {row[0]: row[2] for row in table}["gzip.txt"]
    assert headline == [
        "3 findings in 3 of 7 files",
        "1 file could not be read",
        "3 files are not what they were read as",
        "1 file has a warning",
        "1 file is empty",
    ]
    assert {row[0]: row[1] for row in table} == {name: files[name][1] for name in files}
    assert [row[0] for row in table if row[5] != "-"] == ["mixed.txt", "empty.log", "sound.txt"]
    for name, (_, status) in files.items():
        tone = evaluate(report(name, status=(0, 2)), 'all("header")[0].className')
        assert (tone == "good") == (status == "passes"), name


def test_a_section_with_nothing_to_show_is_left_out(report, evaluate, tmp_path):
    (tmp_path / "empty.log").touch()
    headings = evaluate(report("empty.log"), 'texts("h2, h3, .legend, .tiles")')
    assert headings == ["For whoever loads it", "Files"]


@pytest.mark.parametrize("width", [PHONE, DESKTOP])
def test_the_failing_task_stands_out_among_400(page_of_400_blocks, evaluate, width):
    flags, named, (dies,), shapes, cuts = evaluate(
        page_of_400_blocks,
        """[texts(".flags b"), cells("Task"), spans(".lane .dies"),
            spans(".lane .block, .lane .split"), spans(".lane .cut")]""",
        width=width,
    )
    assert (flags, named) == (["task 213"], ["213"])
    assert dies[1] - dies[0] >= 6 and not cuts
    assert len(shapes) > 40 and min(right - left for left, right in shapes) >= 3


def test_the_keyboard_and_a_finger_get_the_maps_numbers(page_of_400_blocks, browser, evaluate):
    def reading():
        return evaluate(None, 'texts(".reading")[0]')

    browser.open(page_of_400_blocks, width=PHONE)
    evaluate(None, 'all(".sortable a")[0].focus()')
    browser.press("Tab")
    assert reading() == "block 0 and 8 more: from offset 0 to 36,864"
    browser.press("ArrowRight")
    assert reading().startswith("block 9 and 8 more")
    browser.press("Tab")
    assert reading().startswith("task 213: from offset 872,448 to 876,544")

    browser.open(page_of_400_blocks, width=PHONE)
    box = evaluate(
        None,
        """const [shape] = all(".lane .oversized");
           shape.scrollIntoView({ block: "center" });
           shape.getBoundingClientRect().toJSON()""",
    )
    browser.tap(box["right"] + 5, box["top"] + 14)
    assert reading().startswith("record 8,726:") and reading().endswith("owned by task 213")


def test_a_bzip2_files_failing_task_is_the_one_that_reads_the_record(
    cli, report, evaluate, tmp_path
):
    rng = random.Random(1)
    lines = [rng.randbytes(30).hex().encode() + b"\n" for _ in range(9000)]
    lines[6000] = b"x" * 300_000 + b"\n"
    data = tmp_path / "a.bz2"
    data.write_bytes(bz2.compress(b"".join(lines), 1))
    splits = of_type(cli.rows("splits", data, "--block-size=64k"), "split")
    (owner,) = [
        split["partition"]
        for split in splits
        if b"xxx" in cli.run("read", data, f"--split={split['start']}+{split['length']}").stdout
    ]
    assert 0 < owner < len(splits) - 1
    page = report(data, "--block-size=64k", "--max-length=1k")
    assert evaluate(page, '[texts(".dies span"), cells("Task")]') == [
        [f"task {owner}"],
        [f"{owner}"],
    ]


def test_every_task_with_a_long_record_is_counted(report, evaluate, tmp_path):
    (tmp_path / "a.txt").write_bytes((b"x" * 1023 + b"\n" + b"y\n" * 3584) * 50)
    caption = evaluate(report("a.txt", "--block-size=4k", "--max-length=9"), 'texts("figcaption")')
    assert caption[0].startswith("Tasks 0, 1, 3, 5, 7, 9, 11, 13 and 42 more own records over")


def test_a_rare_kind_shows_beside_a_common_one(report, evaluate, tmp_path):
    (tmp_path / "a.csv").write_text("a,b\n" + f"1,{'x' * 200}\n" * 12 + '2,5" pipe\n')
    headings, lines = evaluate(
        report("a.csv", "--csv", "--max-length=100"), '[texts(".kind h4"), fixes(".line")]'
    )
    assert headings == ["Record over the limit 12 findings", "Stray quote 1 finding"]
    assert lines == [*map(str, range(2, 15))]


def test_figures_are_whole_and_have_their_units(report, evaluate, tmp_path):
    (tmp_path / "a.txt").write_text("\u00e9\n" * 1968 + "abc\n")
    page = report("a.txt", "--unit=chars", "--planner=spark", "--block-size=4k")
    tiles, bars, limit, planner = evaluate(
        page, '[".tiles dd", ".histogram td", "#limit", "#planner"].map(texts)'
    )
    assert tiles[-3:] == ["1 character", "1 character", "3 characters"] and "1,968" in bars
    assert "32 MiB" in limit[0]
    assert "across all inputs, by Spark SQL's planner" in planner[0]


@pytest.fixture
def crowded_page(report, tmp_path):
    """It has every part, with long names and large numbers."""
    name = "a_long_name_" * 12
    (tmp_path / "in").mkdir()
    shutil.copy(ROOT / "samples/events.jsonl", tmp_path / "in")
    write_sparse(tmp_path / "in" / name, b"a\n\n", 5 * MIB, b"\n")
    (tmp_path / "in" / f"{name}.csv").write_text(f'{name},b\n1,5" pipe\n')
    (tmp_path / "in" / f"{name}.gz").write_text("not gzip")
    (tmp_path / "in" / "utf16.txt").write_text("one\ntwo\n", "utf-16")
    return report("in", "--csv", "--max-length=10k", "--block-size=16k", status=2)


@pytest.mark.parametrize("width", [PHONE, DESKTOP])
def test_nothing_overflows_or_is_shown_in_part(crowded_page, evaluate, width):
    overflow, labels, clipped = evaluate(
        crowded_page,
        """const box = (element) => element.getBoundingClientRect();
           const labels = all(".lane button > *")
             .filter((label) => box(label).top < box(label.parentNode).bottom && label.textContent);
           const boxed = all("article *, header *, .histogram td, #fixes *, #loading *")
             .filter((one) => !one.closest(".lane, .flags"));
           const clipped = [
             ...labels.filter((label) => box(label).right > box(label.parentNode).right + 0.5),
             ...boxed.filter((one) => one.clientWidth && one.scrollWidth > one.clientWidth + 1),
           ];
           const { scrollWidth, clientWidth } = document.documentElement;
           [scrollWidth - clientWidth, labels.length, clipped.map((one) => one.outerHTML)]""",
        width=width,
    )
    assert (overflow, clipped) == (0, []) and labels > 0


@pytest.mark.parametrize("dark", [False, True])
def test_all_text_has_a_contrast_of_4_5(crowded_page, evaluate, dark):
    contrasts = evaluate(
        crowded_page,
        """const luminance = (colour) => {
             const [r, g, b] = colour.match(/\\d+/g)
               .map((byte) => ((byte / 255 + 0.055) / 1.055) ** 2.4);
             return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
           };
           const paper = (element) => {
             const colour = getComputedStyle(element).backgroundColor;
             return colour.startsWith("rgba") ? paper(element.parentNode) : colour;
           };
           all("main *")
             .filter((element) => [...element.childNodes].some((node) => node.data?.trim()))
             .map((element) => {
               const ratio = luminance(getComputedStyle(element).color) / luminance(paper(element));
               return [Math.max(ratio, 1 / ratio), element.tagName, element.className];
             })""",
        dark=dark,
    )
    assert "A" in {tag for _, tag, _ in contrasts}
    assert min(contrasts)[0] >= 4.5, min(contrasts)


@pytest.mark.parametrize("source", ["page", "check"])
def test_the_advised_command_leaves_nothing_to_find(cli, evaluate, tmp_path, source):
    folder = tmp_path / "work"
    (folder / "it's $HOME").mkdir(parents=True)
    (tmp_path / "cleaned").write_text("in the way")
    shutil.copy(ROOT / "samples/events.jsonl", folder / "it's $HOME")
    (folder / "skip me").write_text("x" * 20_000)
    args = [".", "it's $HOME", "--max-length=10k", "--exclude=skip me", "--exclude=it*"]
    if source == "page":
        cli.run("report", *args, "--block-size=16k", "--out=../r.html", cwd=folder)
        (command,) = evaluate(tmp_path / "r.html", 'texts("#advice")')
    else:
        last_line = cli.run("check", *args, cwd=folder, status=1).stdout.decode().splitlines()[-1]
        command = last_line.removeprefix("To set the offenders aside: ")
    assert command.endswith("--separate-json --out ../cleaned-2")
    env = {**os.environ, "PATH": f"{cli.program.parent}:{os.environ['PATH']}"}
    subprocess.run(command, shell=True, cwd=folder, env=env, check=True)
    (checked,) = of_type(cli.rows("check", tmp_path / "cleaned-2", "--max-length=10k"), "file")
    assert checked["findings"] == 0 and checked["records"] > 281


def test_cleaning_is_not_advised_for_a_misread_file(cli, report, evaluate, tmp_path):
    (tmp_path / "a.txt").write_bytes(gzip.compress(random.Random(1).randbytes(9000)))
    assert evaluate(report("a.txt", "--max-length=9"), 'texts("#advice")') == []
    assert b"aside" not in cli.run("check", tmp_path / "a.txt", "--max-length=9", status=1).stdout


def test_the_page_holds_no_password(report, tmp_path):
    (tmp_path / "a.txt").write_text("long\na\n")
    secret = "--hadoop-conf=fs.s3a.secret.key=hunter2"
    page = report("a.txt", "--max-length=1", secret).read_text()
    assert "recspan clean a.txt" in page and "hunter2" not in page


@pytest.mark.parametrize(
    "args", [["-"], ["/dev/stdin"], ["--files-from=list"], ["--files-from=-"]], ids=str
)
def test_it_replaces_neither_standard_input_nor_the_list(cli, tmp_path, args):
    (tmp_path / "a.txt").write_text("a\n")
    (tmp_path / "list").write_text("a.txt\n")
    with (tmp_path / "list").open() as stdin:
        done = cli.run("report", *args, "--out=list", cwd=tmp_path, stdin=stdin, status=2)
    assert b"never modified" in done.stderr and (tmp_path / "list").read_text() == "a.txt\n"


@pytest.mark.parametrize(
    ("file_mode", "folder_mode", "expected"),
    [(0o644, 0o755, 0o644), (0o600, 0o755, 0o600), (0o640, 0o755, 0o640), (0o644, 0o700, 0o600)],
)
def test_it_is_no_more_open_than_an_input(report, tmp_path, file_mode, folder_mode, expected):
    (tmp_path / "in/sub").mkdir(parents=True)
    for name in ("in/a.txt", "in/sub/b.txt", "in/z.txt", "report.html"):
        (tmp_path / name).write_text("a\n")
        (tmp_path / name).chmod(0o644)
    (tmp_path / "in").chmod(0o755)
    (tmp_path / "in/sub/b.txt").chmod(file_mode)
    (tmp_path / "in/sub").chmod(folder_mode)
    assert report("in", umask=0o022).stat().st_mode & 0o777 == expected


def test_a_page_that_could_not_be_written_is_not_announced(cli, tmp_path):
    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    (tmp_path / "r.html").write_text("old")
    arguments = ["report", ROOT / "samples", "--out=r.html"]
    done = cli.run(*arguments, cwd=tmp_path, preexec_fn=fill_the_disk, status=2)
    assert done.stdout == b"" and b"r.html" in done.stderr
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("r.html", "old")]


def test_a_tables_faults_have_their_lines_and_its_columns_their_widths(report, evaluate, tmp_path):
    rows = [
        "id,<b>note",
        '1,"two\nlines"',
        "2,",
        *["3,ok"] * 20,
        "4,x,y",
        "5,\u00e9\u00e9" + "e" * 9,
    ]
    (tmp_path / "a.csv").write_text("\n".join(rows) + "\n")
    page = report("a.csv", "--csv", "--engine=postgres", "--max-field-length=2=10", "--unit=chars")
    lines, columns, marks, checked, widths = evaluate(
        page,
        """[fixes(".line"), fixes(".column"), fixes("mark"), texts("#checked li"),
            texts(".columns tbody tr:nth-child(2) td")]""",
    )
    assert (lines, columns) == (["25", "26"], ["", "<b>note"])
    assert marks == ["y", "\u00e9\u00e9" + "e" * 9]
    assert "NUL byte" in checked and "Line that is not JSON" not in checked
    assert widths == ["2 <b>note", "1 (4.2%)", "13", "11", "25", "1"]


def test_skipped_lines_do_not_shift_the_failing_task(report, evaluate, tmp_path):
    (tmp_path / "a.csv").write_text(
        "title\n" * 600 + "a,b\n" * 125 + f"1,{'x' * 9000}\n" + "a,c\n" * 999
    )
    page = report("a.csv", "--csv", "--skip-lines=600", "--max-length=1k", "--block-size=4k")
    assert evaluate(page, '[cells("Line"), cells("Task")]') == [["726"], ["1"]]


def test_no_task_is_blamed_after_a_runaway_quote(report, evaluate, tmp_path):
    rows = 'a,b\n1,"oops\n' + "2,ok\n" * 3000 + '3,pipe 12"\n' + f"4,{'x' * 90_000}\n"
    (tmp_path / "a.csv").write_text(rows + "5,ok\n" * 9000)
    page = report("a.csv", "--engine=duckdb-csv", "--max-length=10k", "--block-size=4k")
    lines, tasks, maps = evaluate(page, '[fixes(".line"), cells("Task"), all(".map").length]')
    assert "3,004" in lines and (tasks, maps) == ([], 0)
    assert "counted 12,004 records" in evaluate(None, 'texts(".recount")[0]')


@pytest.fixture
def page_of_300_faults(report, tmp_path):
    """Every tenth row is bad, in one of three ways. The file is compressed."""
    faults = ["{},=1+1,x,extra", "{},a\0b,x", "{},ok,far too long"]
    rows = [(faults[id // 10 % 3] if id % 10 == 0 else "{},ok,x").format(id) for id in range(3000)]
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress("\n".join(["id,a,b", *rows, ""]).encode()))
    return report("a.csv.gz", "--max-field-length=b=5")


def test_every_bad_line_is_listed_whole_with_its_guilty_part_marked(page_of_300_faults, evaluate):
    lines, rows, marks, reasons, top = evaluate(
        page_of_300_faults,
        """[fixes(".line"), fixes(".preview"), fixes("mark"), fixes(".why"),
            all(".fixes tbody tr")[1].getBoundingClientRect().bottom]""",
        width=PHONE,
    )
    assert lines == [f"{id + 2:,}" for id in range(0, 3000, 10)]
    assert rows[-3:] == ["2970,=1+1,x,extra", r"2980,a\0b,x", "2990,ok,far too long"]
    assert marks[-3:] == ["extra", r"\0", "far too long"]
    assert "It has 4 values, not 3." in reasons[0] and "invisible character" in reasons[1]
    assert top < 700


def test_the_list_is_filtered_and_saved_with_no_live_formula(page_of_300_faults, evaluate):
    by_kind, by_column = evaluate(
        page_of_300_faults,
        """choose("kind", "nul_byte");
           const byKind = fixes("mark");
           choose("kind", "");
           choose("column", "b");
           [byKind, fixes("mark")]""",
    )
    assert (by_kind, by_column) == ([r"\0"] * 100, ["far too long"] * 100)
    saved = evaluate(
        None,
        """choose("column", "");
           choose("kind", "field_count");
           all(".fixes td.preview")[0].textContent = "=1+1;@a";
           new Promise((done) => {
             URL.createObjectURL = (blob) => (done(blob.text()), "#");
             all("#save")[0].click();
           })""",
    )
    heading, first, *others = csv.reader(saved.splitlines())
    assert (heading[0], first[0], first[-1]) == ("Line", "2", "'=1+1;'@a")
    assert (len(others), others[-1][0], others[-1][-1]) == (99, "2972", "2970,=1+1,x,extra")


def test_a_long_row_keeps_its_key_and_its_guilty_part(report, evaluate, tmp_path):
    (tmp_path / "a.csv").write_text(f"id,a,b\n1,a,b\nkey-7,{'x' * 90_000}\0{'y' * 900},z\n")
    (row,), marks = evaluate(report("a.csv"), '[fixes(".preview"), fixes("mark")]')
    assert re.fullmatch(r"key-7,x+…x+\\0y+…", row) and marks == [r"\0"]


def test_5000_of_many_long_bad_rows_fit_in_5_mb(report, evaluate, tmp_path):
    (tmp_path / "a.csv").write_text("a,b\n" + f"1,2\n1,2\n1,{'x' * 300},3\n" * 6000)
    page = report("a.csv")
    listed, (left_out,) = evaluate(page, '[fixes(".line").length, texts("#fixes .left-out")]')
    assert page.stat().st_size < 5_000_000 and listed == 5000
    assert left_out.startswith("These are the first 5,000 of 6,000.")


def test_each_of_many_files_has_its_cause_and_can_be_found(report, evaluate, tmp_path):
    (tmp_path / "in").mkdir()
    for index in range(40):
        (tmp_path / f"in/{index}.csv").write_text("a,b\n1,2\n3,4\n5\n")
    (tmp_path / "in/2048 bytes.csv").write_bytes(b"\x89PNG\r\n\x1a\n")
    (tmp_path / "in/good.csv").write_text("a,b\n1,2\n")
    (tmp_path / "in/swapped.csv").write_text("b,a\n1,2\n")
    statuses, found, layouts, stays = evaluate(
        report("in"),
        """all(".sortable button")[1].click();
           const statuses = [...new Set(texts(".sortable td:nth-child(2)"))];
           const [box] = all("#files .scroll");
           box.scrollTo(9999, 9999);
           const inner = (selector) => all(selector)[0].getBoundingClientRect();
           const stays = [inner(".sortable th").top - inner("#files .scroll").top,
                          inner(".sortable td").left - inner("#files .scroll").left];
           choose("search", "PICTURE");
           [statuses, texts(".sortable tbody tr:not([hidden]) td:first-child"),
            texts(".layouts td:last-child"), stays.map(Math.round)]""",
        width=PHONE,
    )
    assert (statuses, found) == (["misread", "fails", "passes"], ["in/2048 bytes.csv"])
    assert layouts == ["a, b", "'b', 'a' are in another orderb, a"] and stays == [0, 0]


def test_green_says_what_was_checked(report, evaluate, tmp_path):
    folder = tmp_path / ("d" * 200) / ("e" * 200)
    folder.mkdir(parents=True)
    (folder / "a.txt").write_text("a\n\nb\n")
    verdict = '[all("header")[0].className, ...texts("h1, .paths code, .recount")]'
    tone, headline, path = evaluate(report(folder / "a.txt", "--skip-empty"), verdict)
    assert (tone, headline) == ("good", "No record is too long. Nothing else was checked")
    assert path.endswith("eee/a.txt") and path.startswith(str(tmp_path)[:20])
    page = report(folder / "a.txt", "--allow=too_long")
    assert evaluate(page, verdict)[:2] == ["unsure", "Nothing was checked"]
    assert re.fullmatch(r"20\d\d-\d\d-\d\d \d\d:\d\d UTC", evaluate(None, 'texts("time")[0]'))


def test_a_tables_types_and_bad_values_are_shown(report, evaluate, tmp_path):
    (tmp_path / "a.csv").write_text("id,day\n1,2026-03-01\n2,soon\n1,2026-03-02\n3,2026-03-03\n")
    (tmp_path / "t.sql").write_text("create table t (id int primary key references u, day date);")
    types, shares, marks, reasons, (unchecked,) = evaluate(
        report("a.csv", "--engine=postgres", "--schema=t.sql"),
        """[texts(".type"), texts("[data-name='Bad values']"), fixes("mark"), fixes(".why"),
            texts("#unchecked")]""",
    )
    assert (types, shares[1], marks[0]) == (["int", "date"], "1 (25.0%)", "soon")
    assert "It is on line 2." in reasons[1] and "foreign key" in unchecked
