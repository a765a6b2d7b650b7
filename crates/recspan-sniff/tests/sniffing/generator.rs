//! Seeded tables in many dialects, and text that is no table.

use fastrand::Rng;

const WORDS: [&str; 16] = [
    "nut", "bolt", "hinge", "washer", "valve", "Müller", "O'Neil", "north", "red", "brass", "pipe",
    "Bern", "gift", "late", "spare", "seal",
];
const NAMES: [&str; 12] = [
    "id",
    "item",
    "Unit Price",
    "qty",
    "created_at",
    "Größe",
    "ref",
    "owner",
    "weight (kg)",
    "x",
    "remarks",
    "zone",
];

fn pick<T: Copy>(rng: &mut Rng, all: &[T]) -> T {
    all[rng.usize(..all.len())]
}

fn words(rng: &mut Rng, most: usize) -> String {
    let words: Vec<_> = (0..rng.usize(1..=most))
        .map(|_| pick(rng, &WORDS))
        .collect();
    words.join(" ")
}

fn clock(rng: &mut Rng) -> String {
    format!(
        "{:02}:{:02}:{:02}",
        rng.u8(..24),
        rng.u8(..60),
        rng.u8(..60)
    )
}

fn date(rng: &mut Rng) -> String {
    format!("2026-{:02}-{:02}", rng.u8(1..13), rng.u8(1..29))
}

/// The sorts below this are numbers or dates.
const TYPED_SORTS: u8 = 5;
const SORTS: u8 = 13;

fn value(rng: &mut Rng, sort: u8, point: char) -> String {
    match sort {
        0 => rng.u32(..5000).to_string(),
        1 => format!("{}{point}{:02}", rng.i32(-50..900), rng.u8(..100)),
        2 => date(rng),
        3 => format!("{} {}", date(rng), clock(rng)),
        4 => clock(rng),
        5 => words(rng, 1),
        6 => words(rng, 4),
        7 => format!("{}, {}", words(rng, 2), words(rng, 2)),
        8 => format!("https://example.org/{}?n={}", pick(rng, &WORDS), rng.u8(..)),
        9 => words(rng, 3).replace(' ', pick(rng, &["|", ";", "; "])),
        10 if rng.u8(..4) == 0 => format!("{}\n{}", words(rng, 3), words(rng, 3)),
        11 if rng.u8(..3) == 0 => {
            format!("{} \"{}\" {}", words(rng, 1), words(rng, 1), words(rng, 1))
        }
        _ if rng.bool() => String::new(),
        _ => words(rng, 2),
    }
}

/// A table, as lines that a test may damage.
pub struct Table {
    pub name: &'static str,
    pub separator: &'static str,
    pub title: Vec<String>,
    /// With the header, if there is one.
    pub rows: Vec<String>,
    pub footer: Vec<String>,
    pub terminator: &'static str,
    /// Its dialect, as `spelled` gives it.
    pub truth: String,
}

impl Table {
    pub fn new(rng: &mut Rng) -> Self {
        let separator = pick(
            rng,
            &[",", ",", ",", ";", ";", "\t", "\t", "|", "||", ":", " "],
        );
        let name = if ": ".contains(separator) {
            "t.csv"
        } else {
            pick(rng, &["t.csv", "t.txt", "-"])
        };
        let point = if separator == ";" { ',' } else { '.' };
        let mut sorts: Vec<_> = (0..rng.usize(2..9)).map(|_| rng.u8(..SORTS)).collect();
        let typed = rng.usize(..sorts.len());
        sorts[typed] = rng.u8(..TYPED_SORTS);
        let quote = if rng.u8(..8) == 0 { '\'' } else { '"' };
        let (quotes_all, escapes) = (quote == '\'' || rng.u8(..5) == 0, rng.u8(..6) == 0);
        let written = |values: Vec<String>| {
            let fields = values.into_iter().map(|value| {
                if !(quotes_all || value.contains([quote, '\n']) || value.contains(&separator[..1]))
                {
                    return value;
                }
                let inner = format!("{}{quote}", if escapes { '\\' } else { quote });
                format!("{quote}{}{quote}", value.replace(quote, &inner))
            });
            fields.collect::<Vec<_>>().join(separator)
        };
        let has_header = rng.u8(..5) > 0;
        let first_name = rng.usize(..NAMES.len());
        let names = NAMES.iter().cycle().skip(first_name).take(sorts.len());
        let mut rows: Vec<_> = has_header
            .then(|| written(names.map(|&name| name.to_owned()).collect()))
            .into_iter()
            .collect();
        for _ in 0..pick(rng, &[3, 6, 12, 40, 150]) {
            rows.push(written(
                sorts.iter().map(|&sort| value(rng, sort, point)).collect(),
            ));
        }
        let padding = separator.repeat(sorts.len() - 1);
        let title = match rng.u8(..12) {
            _ if !has_header || separator == " " => vec![],
            0 => vec!["Stock report".to_owned()],
            1 => vec![
                "Stock report for March".to_owned(),
                "Printed 2026-04-01".to_owned(),
                String::new(),
            ],
            2 => vec![format!("Stock{padding}"), padding.clone()],
            3 => vec![
                "# made by the night job, do not edit".to_owned(),
                "# units: kg".to_owned(),
            ],
            4 if separator.len() == 1 => vec![format!("sep={separator}")],
            _ => vec![],
        };
        let footer = match rng.u8(..16) {
            _ if ": ".contains(separator) => vec![],
            0 => vec![format!("({} rows)", rows.len())],
            1 => vec![String::new(), "Source: the night job".to_owned()],
            2 if sorts[0] < TYPED_SORTS => vec![format!("Total{padding}1234")],
            _ => vec![],
        };
        let mut truth = format!("csv {}", separator.escape_default());
        for (applies, word) in [
            (quote == '\'', "quote='".to_owned()),
            (
                rows.iter().any(|row| row.contains('\\')),
                "escape".to_owned(),
            ),
            (!has_header, "no-header".to_owned()),
            (!title.is_empty(), format!("skip={}", title.len())),
            (!footer.is_empty(), format!("footer={}", footer.len())),
        ] {
            truth.extend(applies.then(|| format!(" {word}")));
        }
        let terminator = pick(rng, &["\n", "\n", "\r\n", "\r"]);
        Self {
            name,
            separator,
            title,
            rows,
            footer,
            terminator,
            truth,
        }
    }

    pub fn content(&self) -> String {
        let lines = self.title.iter().chain(&self.rows).chain(&self.footer);
        lines.flat_map(|line| [line, self.terminator]).collect()
    }

    /// Spoils the header or one of the first rows.
    pub fn damage(&mut self, rng: &mut Rng) {
        let row = &mut self.rows[rng.usize(..4)];
        *row = match rng.u8(..6) {
            0 => format!("{row}{}extra", self.separator),
            1 => row.replacen(self.separator, "", 1),
            2 => format!("\"{row}"),
            3 => row.replacen(self.separator, &format!("{}\"", self.separator), 1),
            4 => format!("{row}\0"),
            _ => row.chars().take(row.chars().count() * 2 / 3).collect(),
        };
    }
}

pub const STYLES_OF_TEXT: u8 = 12;

/// A log or prose, of which every line has the same style.
pub fn text(rng: &mut Rng, style: u8) -> String {
    let line = |rng: &mut Rng| {
        let (day, time, level) = (
            date(rng),
            clock(rng),
            pick(rng, &["INFO", "INFO", "WARN", "ERROR"]),
        );
        let (message, other, number) = (words(rng, 6), words(rng, 5), rng.u16(100..1000));
        let request = format!(
            "10.0.0.{} - - [02/Mar/2026:{time} +0000] \"GET /a?b=1,2 HTTP/1.1\" 200 {number}",
            rng.u8(..)
        );
        match style {
            0 => format!("{day} {time},{number} {level} {message}"),
            1 => format!("{day} {time},{number} - app.db - {message}"),
            2 => format!("{day} {time}.{number} | {level} | app:run:12 - {message}"),
            3 => format!("{day}T{time}Z\t{level}\tserver/main.go:12\t{message}"),
            4 => request,
            5 => format!(
                "{request} \"-\" \"Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko)\""
            ),
            6 => format!("Mar  2 {time} host sshd[{number}]: {message}, {other}"),
            7 => format!("[{day} {time},{number}] {level} {message} (kafka.log.Log)"),
            8 => format!("time={day}T{time}Z msg=\"{message}\" ids={number},{number}"),
            9 => format!("The {message} was late, and so the {other} had to wait."),
            10 => format!("    call({}, {number});", pick(rng, &WORDS)),
            _ => format!("{level}: {message}; {other}"),
        }
    };
    (0..pick(rng, &[1, 2, 5, 30, 200]))
        .map(|_| line(rng) + "\n")
        .collect()
}
