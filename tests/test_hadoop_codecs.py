"""Compressed files against Hadoop's own codecs: bzip2 splits, `clean`'s output and hazards."""

import bz2
import gzip
import lzma
import random
import re

import pyarrow
import pytest

from harness import BOM, ROOT, between, delimiter_options, of_type, random_bytes

SAMPLES = ROOT / "tests/data/codecs"
EXTENSIONS = ["gz", "deflate", "bz2", "snappy", "lz4"]
BLOCK_MARKER = f"{0x314159265359:048b}"
LEVEL_1_BLOCK = 99_981


def marker_bits(compressed):
    bits = "".join(f"{byte:08b}" for byte in compressed)
    return [match.start() for match in re.finditer(BLOCK_MARKER, bits)]


def values(splits):
    return [bytes.fromhex(value) for split in splits for *_, value in split["records"]]


def compare_bzip2_splits(cli, oracle, path, delimiter=None, shifts=(-1, 0, 1, 5, 6, 7)):
    """Cuts at each distance from the block markers, and then at all of those at once."""
    compressed = path.read_bytes()
    content = bz2.decompress(compressed).removeprefix(BOM)
    bom_length = len(bz2.decompress(compressed)) - len(content)
    markers = [bit // 8 for bit in marker_bits(compressed)]
    cuts = [[marker + shift for marker in markers] for shift in shifts]
    cuts.append([cut for shifted in cuts for cut in shifted])
    plans = [between(some, len(compressed)) for some in cuts]

    options, fields = delimiter_options(delimiter)
    cases = [{"path": path, "ranges": plan, "values": True, **fields} for plan in plans]
    for plan, splits in zip(plans, oracle.splits(cases), strict=True):
        assert not [split for split in splits if "error" in split]
        # Hadoop's keys are not offsets here, so ours must lead to Hadoop's values.
        ours = []
        for start, offset, length in cli.records(path, plan, *options):
            at = max(offset - bom_length, 0)
            ours.append((start, content[at : at + length]))
        theirs = [(split["start"], value) for split in splits for value in values([split])]
        assert ours == theirs, plan


def test_bzip2_written_by_hadoop(cli, oracle):
    path = SAMPLES / "sample.txt.bz2"
    assert marker_bits(path.read_bytes()) == [32, 167990, 333357]
    compare_bzip2_splits(cli, oracle, path, shifts=(0, 1))

    [theirs] = oracle.splits([{"path": path, "splitSize": 5000, "countOnly": True}])
    ours = of_type(cli.rows("splits", path, "--split-size", 5000, "--ownership"), "split")
    assert [(row["start"], row["length"], row["records"]) for row in ours] == [
        (split["start"], split["length"], split["count"]) for split in theirs
    ]


@pytest.mark.parametrize("delimiter", [None, b"<=>"])
def test_bzip2_with_a_stream_for_each_block(cli, oracle, tmp_path, delimiter):
    rng = random.Random(7)
    pieces = [b"x", b"yz", *([b"<=>", b"<=>", b"<="] if delimiter else [b"\n", b"\r", b"\r\n"])]
    blocks = [
        [b"a\r", b"\nb\r", b"c\r\n", b"\r", b"\n", b"d"],
        [b"a<", b"=>b<=", b">c<=>", b"<", b"=", b">", b"d<="],
        [BOM, b"a\n", b"no", b"terminator", b"here", b"\n<=>"],
    ]
    for _ in range(12):
        data = b"x" + random_bytes(rng, pieces, 16)
        cuts = [rng.randrange(len(data)) for _ in range(5)]
        blocks.append([data[at : at + length] for at, length in between(cuts, len(data))])
    for number, contents in enumerate(blocks):
        path = tmp_path / f"{number}.bz2"
        path.write_bytes(b"".join(bz2.compress(content, 1) for content in contents))
        compare_bzip2_splits(cli, oracle, path, delimiter)


@pytest.mark.parametrize(
    ("delimiter", "before", "after"),
    [
        (None, b"\r", b"\n"),
        (None, b"\r", b""),
        (None, b"\r\n", b""),
        (None, b"", b"\r\n"),
        (b"<=>", b"<", b"=>"),
        (b"<=>", b"<=", b">"),
        (b"<=>", b"<=>", b""),
        (b"<=>", b"", b"<=>"),
    ],
)
def test_bzip2_block_that_ends_at_a_terminator(cli, oracle, tmp_path, delimiter, before, after):
    # Without a run of equal bytes, the size of a block's content is known.
    text = (b"123456789" * 100 + (delimiter or b"\n")) * 120
    first = text[: LEVEL_1_BLOCK - len(before)] + before
    compressed = bz2.compress(first + after + text[:2000], 1)
    first_block_end = marker_bits(compressed)[1] // 8
    assert bz2.compress(first, 1)[:first_block_end] == compressed[:first_block_end]

    path = tmp_path / "two-blocks.bz2"
    path.write_bytes(compressed)
    compare_bzip2_splits(cli, oracle, path, delimiter, shifts=(-1, 0, 1))


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_hadoop_reads_what_clean_writes(cli, oracle, tmp_path, extension):
    rng = random.Random(extension)
    # Random bytes do not compress, so the chunks are as large as they can be.
    noise = [re.sub(rb"[\r\n]", b" ", rng.randbytes(rng.randrange(2100))) for _ in range(1100)]
    files = {
        "noise": noise,
        "repeats": [b"y" * 2000] * 600 + [b"z" * 2001, b"end"],
        "all-too-long": [b"x" * 3000],
        "empty": [],
    }
    (tmp_path / "in").mkdir()
    for name, lines in files.items():
        plain = tmp_path / name
        plain.write_bytes(b"".join(line + b"\n" for line in lines))
        oracle.ask([{"path": plain, "compressTo": tmp_path / f"in/{name}.{extension}"}])

    out = tmp_path / "out"
    cli.run("clean", tmp_path / "in", "--max-length", 2000, "--max-rejects", "100%", "--out", out)
    [splits] = oracle.splits([{"path": out, "splitSize": 300_000, "values": True}])
    assert not [split["error"] for split in splits if "error" in split]
    assert len({split["path"] for split in splits}) == len(files)
    for name, lines in files.items():
        theirs = values(split for split in splits if split["path"] == f"{out}/{name}.{extension}")
        assert theirs == [line for line in lines if len(line) <= 2000], name
    assert not cli.findings("verify", out)


def assert_misread_and_flagged(cli, oracle, path, lines):
    [row] = of_type(cli.rows("stats", path), "file")
    assert (row["records"], row["sum"]) == (len(lines), sum(map(len, lines)))
    [[split]] = oracle.splits([{"path": path, "values": True}])
    assert "error" in split or values([split]) != lines
    assert "unsafe_codec" in [row["kind"] for row in cli.findings("verify", path)[str(path)]]


TEXT = b"one\ntwo\n"
HADOOP_SNAPPY = b"\0\0\0\x08" + b"\0\0\0\x0a" + b"\x08\x1c" + TEXT
HADOOP_LZ4 = b"\0\0\0\x08" + b"\0\0\0\x09" + b"\x80" + TEXT
EMPTY_BLOCK = bytes(4)
# The stream identifier, then TEXT as an uncompressed chunk with its masked CRC-32C.
FRAMED_SNAPPY = b"\xff\x06\0\0sNaPpY" + b"\x01\x0c\0\0" + bytes.fromhex("31e4ccc9") + TEXT
MISREAD = {
    "no-bytes.gz": (b"", b""),
    "no-bytes.deflate": (b"", b""),
    "padded.gz": (gzip.compress(TEXT) + bytes(512), TEXT),
    "empty-block.snappy": (HADOOP_SNAPPY + EMPTY_BLOCK + HADOOP_SNAPPY, TEXT * 2),
    "empty-block.lz4": (HADOOP_LZ4 + EMPTY_BLOCK + HADOOP_LZ4, TEXT * 2),
    "frames.snappy": (FRAMED_SNAPPY, TEXT),
    "frames.lz4": (pyarrow.compress(TEXT, "lz4", asbytes=True), TEXT),
    "no-such-codec.xz": (lzma.compress(TEXT), TEXT),
}


@pytest.mark.parametrize("name", MISREAD)
def test_hadoop_misreads_what_verify_calls_unsafe(cli, oracle, tmp_path, name):
    stored, content = MISREAD[name]
    (tmp_path / name).write_bytes(stored)
    assert_misread_and_flagged(cli, oracle, tmp_path / name, content.splitlines())


def test_hadoop_misreads_what_it_wrote_with_a_larger_buffer(cli, oracle, tmp_path):
    """Only LZ4: such a Snappy file can corrupt the JVM's native memory and abort it later."""
    content = random.Random(1).randbytes(450_000).hex("\n", 40).encode()
    plain, path = tmp_path / "plain", tmp_path / "large.lz4"
    plain.write_bytes(content)
    conf = {"io.compression.codec.lz4.buffersize": str(1 << 20)}
    oracle.ask([{"path": plain, "compressTo": path, "conf": conf}])
    assert_misread_and_flagged(cli, oracle, path, content.splitlines())


def test_verify_passes_what_hadoop_reads(cli, oracle, tmp_path):
    sound = {
        "members.gz": gzip.compress(TEXT) * 2,
        "streams.bz2": bz2.compress(TEXT) * 2,
        "last-block-empty.snappy": HADOOP_SNAPPY * 2 + EMPTY_BLOCK,
        "last-block-empty.lz4": HADOOP_LZ4 * 2 + EMPTY_BLOCK,
    }
    for name, stored in sound.items():
        (tmp_path / name).write_bytes(stored)
    samples = [path for extension in EXTENSIONS for path in SAMPLES.glob(f"*.{extension}")]
    paths = [*tmp_path.iterdir(), *samples]

    theirs = oracle.splits([{"path": path, "countOnly": True} for path in paths])
    ours = of_type(cli.rows("stats", *paths), "file")
    assert [(split.get("error"), split["count"]) for [split] in theirs] == [
        (None, row["records"]) for row in ours
    ]
    assert not cli.findings("verify", *paths)
