//! What the engines' own tools print is read, and what is not modelled is an error with its line.
//!
//! The files in `dumps/` are the output of pg_dump 15, mysqldump 9.6, DuckDB 2.0 and Spark 4.3.

use recspan_sql::{Error, Records, Schema};
use recspan_types::{Collation, DataType, DateOrder, Fill, Length, Repertoire, Table};

fn read(engine: &str, sql: &str, table: Option<&str>) -> Result<Schema, Error> {
    let engine: &recspan_engine::Engine = engine.parse().unwrap();
    recspan_sql::read(
        sql,
        table,
        engine.loader(recspan_core::Format::Csv).grammar.unwrap(),
    )
}

fn keys(table: &Table) -> Vec<String> {
    table.keys.iter().map(|key| table.names_of(key)).collect()
}

fn column<'a>(table: &'a Table, name: &str) -> &'a recspan_types::Column {
    &table.columns[table.position(name).unwrap()]
}

fn labels(labels: &[&str]) -> DataType {
    DataType::Enum(labels.iter().map(|&label| label.into()).collect())
}

#[test]
fn pg_dump() {
    let sql = include_str!("dumps/pg_dump.sql");
    assert_eq!(
        read("postgres", sql, None),
        Err(Error::WhichTable(vec![
            "public.orders".into(),
            "public.shops".into()
        ]))
    );
    let Schema {
        table,
        statement: None,
        ..
    } = read("postgres", sql, Some("Orders")).unwrap()
    else {
        panic!()
    };
    assert_eq!(keys(&table), ["code", "id", "shop, day", "email"]);
    assert!(table.keys[2].nulls_are_equal);
    assert_eq!(
        column(&table, "state").data_type,
        labels(&["new", "paid", "it's"])
    );
    assert_eq!(column(&table, "at").data_type, DataType::timestamptz(3));
    assert_eq!(
        column(&table, "code").data_type,
        DataType::Text(Length::Chars(8))
    );
    assert_eq!(column(&table, "tags").data_type, DataType::Other);
    let fills = ["id", "n", "total", "twice"].map(|name| column(&table, name).fill.clone());
    assert_eq!(
        fills,
        [
            Fill::Unknown,
            Fill::Unknown,
            Fill::Constant("0".into()),
            Fill::Computed
        ]
    );
    assert!(
        column(&table, "qty").is_required()
            && column(&table, "qty").data_type == DataType::signed(32)
    );
    assert_eq!(table.checks.len(), 7);
    assert_eq!(
        table.unchecked,
        [
            "CHECK (email ~~ '%@%'::TEXT)",
            "CHECK (ok IS NOT FALSE)",
            "the key on lower(email)",
            "the partial key on kind",
            "what its triggers do",
            "the foreign key on shop",
        ]
    );
}

#[test]
fn mysqldump() {
    let table = read("mysql", include_str!("dumps/mysqldump.sql"), Some("orders"))
        .unwrap()
        .table;
    assert_eq!(keys(&table), ["id", "code", "shop, day"]);
    let types = ["id", "qty", "total", "ratio", "at", "ok", "email", "flags"]
        .map(|name| column(&table, name).data_type.clone());
    let total = DataType::Decimal {
        precision: 10,
        scale: 2,
        is_unsigned: true,
    };
    let (float, text) = (
        DataType::Float { bits: 32 },
        DataType::Text(Length::Bytes(65_535)),
    );
    assert_eq!(
        types,
        [
            DataType::unsigned(64),
            DataType::unsigned(24),
            total,
            float,
            DataType::timestamptz(3),
            DataType::signed(8),
            text,
            DataType::Other
        ]
    );
    assert_eq!(column(&table, "id").fill, Fill::Counter);
    assert_eq!(
        column(&table, "Full Name").repertoire,
        Repertoire::Windows1252
    );
    assert_eq!(
        column(&table, "tag").collation,
        Collation {
            ignores_trailing_spaces: true,
            ..Collation::EXACT
        }
    );
    assert_eq!(
        column(&table, "code").collation,
        Collation {
            ignores_case: true,
            ignores_accents: true,
            ignores_trailing_spaces: true
        }
    );
    assert_eq!(table.checks.len(), 4);
    assert_eq!(
        table.unchecked,
        [
            "the key on `email`(5)",
            "the foreign key on shop",
            "what its triggers do"
        ]
    );
}

#[test]
fn duckdb_schema() {
    let table = read("duckdb", include_str!("dumps/duckdb.sql"), Some("orders"))
        .unwrap()
        .table;
    assert_eq!(keys(&table), ["id", "code", "shop, day", "kind"]);
    assert_eq!(column(&table, "state").data_type, labels(&["new", "paid"]));
    assert_eq!(column(&table, "ns").data_type, DataType::timestamp(9));
    assert!(column(&table, "Full Name").collation.ignores_case);
    assert_eq!(
        (table.checks.len(), &table.unchecked[..]),
        (5, &["the foreign key on shop".to_owned()][..])
    );
}

#[test]
fn spark_show_create_table() {
    let sql = include_str!("dumps/spark.sql");
    let stored = read("spark", sql, Some("orders")).unwrap();
    assert_eq!((stored.statement, stored.table.columns.len()), (None, 8));
    assert_eq!(
        column(&stored.table, "at").data_type,
        DataType::timestamptz(6)
    );
    let statement = read("spark", sql, Some("default.feed"))
        .unwrap()
        .statement
        .unwrap();
    assert_eq!(
        (statement.separator, statement.header, statement.escape),
        (Some(b";".into()), Some(true), Some(Some(b'\\')))
    );
    assert_eq!(
        (statement.date_format.as_deref(), statement.fields.len()),
        (Some("%0d.%0m.%Y"), 2)
    );
}

#[test]
fn the_mysql_clients_frames_are_passed_over() {
    let table = "CREATE TABLE `t` (\n  `a` int NOT NULL\n) ENGINE=InnoDB DEFAULT CHARSET=latin1";
    let framed = [
        format!("Table\tCreate Table\nt\t{}\n", table.replace('\n', "\\n")),
        format!("*** 1. row ***\n       Table: t\nCreate Table: {table}\n"),
        format!("+--+--+\n| Table | Create Table |\n+--+--+\n| t | {table} |\n+--+--+\n"),
    ];
    for sql in framed {
        assert_eq!(read("mysql", &sql, None), read("mysql", table, None));
    }
}

#[test]
fn statements_as_people_write_them() {
    let table = "create table t (a int, b text, c date);\n";
    let read = |engine, load: &str| read(engine, &format!("{table}{load}"), None).unwrap();
    let schema = read(
        "postgres",
        "set datestyle = 'ISO, DMY';\n\\copy t(b, a) from ./x.csv with csv header delimiter as ';' null 'NA'\n",
    );
    let copy = schema.statement.unwrap();
    assert_eq!(
        (schema.date_order, copy.line, copy.separator),
        (Some(DateOrder::DayFirst), 3, Some(b";".into()))
    );
    assert_eq!(
        (copy.header, copy.quote, copy.nulls),
        (Some(true), Some(Some(b'"')), Some(vec!["NA".into()]))
    );
    assert_eq!(
        copy.fields
            .iter()
            .map(|field| field.column)
            .collect::<Vec<_>>(),
        [Some(1), Some(0)]
    );

    let schema = read(
        "postgres",
        "COPY t FROM stdin;\nALTER TABLE t ADD UNIQUE (b);\nCOPY t TO stdout (FORMAT csv);",
    );
    assert_eq!(
        (keys(&schema.table), schema.statement.unwrap().quote),
        (vec!["b".to_owned()], Some(None))
    );
    assert_eq!(
        keys(
            &read(
                "postgres",
                "COPY t FROM stdin;\n1\tit's\t\\N\n\\.\nALTER TABLE t ADD UNIQUE (b);"
            )
            .table
        ),
        ["b"]
    );

    let load = "LOAD DATA LOCAL INFILE 'x' INTO TABLE t FIELDS TERMINATED BY ',' ENCLOSED BY '\"' LINES TERMINATED BY '\\r\\n' \
        IGNORE 2 ROWS (a, @skip, @c) SET c = STR_TO_DATE(NULLIF(@c, ''), '%e.%c.%Y')";
    let load = read("mysql", load).statement.unwrap();
    assert_eq!(
        (load.skip_lines, load.escape, load.terminator),
        (Some(1), Some(Some(b'\\')), Some(b"\r\n".into()))
    );
    assert_eq!(
        (
            load.fields[1].column,
            load.fields[2].format.as_deref(),
            &load.fields[2].nulls[..]
        ),
        (None, Some("%d.%m.%Y"), &[String::new()][..])
    );

    assert_eq!(
        read("duckdb", "COPY t FROM 'x.csv' (HEADER)")
            .statement
            .unwrap()
            .separator,
        None
    );
    assert_eq!(
        read("duckdb", "COPY t FROM 'x.jsonl'")
            .statement
            .unwrap()
            .records,
        Records::Json
    );
    let named = "CREATE FILE FORMAT f TYPE = CSV SKIP_HEADER = 1 NULL_IF = ('a', '');\nCOPY INTO t FROM @s/day=1/ FILE_FORMAT = (FORMAT_NAME = f);";
    assert_eq!(
        read("snowflake", named)
            .statement
            .unwrap()
            .nulls
            .unwrap()
            .len(),
        2
    );
    let copy = read(
        "redshift",
        "COPY t FROM 's3://b/x' IAM_ROLE 'r' FORMAT AS CSV IGNOREHEADER AS 1 GZIP;",
    )
    .statement
    .unwrap();
    assert_eq!(
        (copy.header, copy.compression.as_deref()),
        (Some(true), Some("gzip"))
    );
}

#[test]
fn an_error_names_its_line_and_its_cause() {
    let deep = format!(
        "create table t (a int check ({}a > 0{}));",
        "(".repeat(3000),
        ")".repeat(3000)
    );
    let long = format!(
        "create table t (a int check (a > 0{}));",
        " or a > 0".repeat(3000)
    );
    let cases = [
        (
            "postgres",
            "create table t (\n a int,\n b text not nul\n);",
            3,
            "not",
        ),
        (
            "postgres",
            "create table t (\n a int\n b text\n);",
            3,
            "found b",
        ),
        ("postgres", "\ncrate table t (a int);", 2, "crate"),
        (
            "postgres",
            "create table t (a int,\n b varchar(5;",
            2,
            "never closed",
        ),
        (
            "postgres",
            "create table t (a int)\n\ncopy t from 'x' csv;",
            3,
            "\";\" is missing",
        ),
        (
            "postgres",
            "create table t (a text default 'x);",
            1,
            "Unterminated",
        ),
        (
            "postgres",
            "create table t (a int);\ncopy t from 'x' (format csv,\n default '?');",
            3,
            "option default",
        ),
        (
            "postgres",
            "create table t (a int);\ncopy t from 'x' (format binary);",
            2,
            "binary",
        ),
        (
            "postgres",
            "create table t (a int);\ncopy t (b) from 'x';",
            2,
            "no column b",
        ),
        (
            "postgres",
            "create table t (a int);\nalter table t drop column a;",
            2,
            "drop column",
        ),
        (
            "mysql",
            "create table t (a int);\nload data infile 'x' into table t (@a) set a = @a + 1;",
            2,
            "@a+1",
        ),
        (
            "duckdb",
            "create table t (a int);\ncopy t from 'x' (decimal_separator ',');",
            2,
            "DECIMAL_SEPARATOR",
        ),
        ("postgres", &deep, 1, "nested too deeply"),
        ("postgres", &long, 1, "at most"),
    ];
    for (engine, sql, wanted, words) in cases {
        match read(engine, sql, None) {
            Err(Error::At { line, problem }) => assert!(
                line == wanted && problem.contains(words),
                "{sql:.99}: {line}: {problem}"
            ),
            other => panic!("{sql:.99}: {other:?}"),
        }
    }
    assert_eq!(read("postgres", "select 1;", None), Err(Error::NoTable));
    assert!(
        read(
            "postgres",
            &format!(
                "create table t (a int check (a{} > 0));",
                " + a".repeat(4900)
            ),
            None
        )
        .is_ok()
    );
}

#[test]
fn no_cut_of_a_dump_panics() {
    let dumps = [
        ("postgres", include_str!("dumps/pg_dump.sql")),
        ("mysql", include_str!("dumps/mysqldump.sql")),
        ("spark", include_str!("dumps/spark.sql")),
    ];
    let mut random = fastrand::Rng::with_seed(3);
    let outcomes = (0..300).map(|round| {
        let (engine, sql) = dumps[round % dumps.len()];
        let mut words: Vec<_> = sql.split_inclusive([' ', '\n']).collect();
        let at = random.usize(..words.len());
        words.drain(at..words.len().min(at + random.usize(1..9)));
        read(engine, &words.concat(), Some("orders")).is_ok()
    });
    assert!((30..290).contains(&outcomes.filter(|&is_read| is_read).count()));
}
