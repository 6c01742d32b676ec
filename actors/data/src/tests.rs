#![allow(clippy::unwrap_used)]

use std::io::Write;
use std::time::Duration;

use rutter_core::id::Digest;
use rutter_core::protocol::RowQuery;
use serde_json::{Value, json};

use crate::{Dashboard, Database, Tables, without_formulas};

const CLEAN: &str = "code,city,amount,day\n007,Cádiz,1234.5,2024-03-25\n012,A Coruña,-0.25,2024-01-02\n340,Málaga,12,2024-02-03\n";

fn open(name: &str, content: impl AsRef<[u8]>) -> Result<Database, String> {
    let (folder, mut file) = (tempfile::tempdir().unwrap(), tempfile::tempfile().unwrap());
    file.write_all(content.as_ref()).unwrap();
    Tables::in_folder(folder.path()).open(name, &Digest::of(content), || Ok(file), &|_| true)
}

fn contents(database: &Database) -> Value {
    let answer = database
        .query(&format!("SELECT * FROM {}", database.dataset.sheets[0].table), 100)
        .unwrap();
    json!([answer.columns, answer.rows])
}

fn workbook(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let fixed: [(&str, &[u8]); 4] = [
        ("_rels/.rels", br#"<Relationships><Relationship Id="r" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument" Target="xl/workbook.xml"/></Relationships>"#),
        ("xl/workbook.xml", br#"<workbook xmlns:r="r"><sheets><sheet name="Q1 sales" sheetId="1" r:id="a"/></sheets></workbook>"#),
        ("xl/_rels/workbook.xml.rels", br#"<Relationships><Relationship Id="a" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet" Target="worksheets/sheet1.xml"/></Relationships>"#),
        ("xl/styles.xml", br#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#),
    ];
    let mut archive = rawzip::ZipArchiveWriter::new(Vec::new());
    for (name, content) in fixed.iter().chain(parts) {
        let (mut entry, counting) = archive
            .new_file(*name)
            .compression_method(rawzip::CompressionMethod::DEFLATE)
            .start()
            .unwrap();
        let mut writer = counting
            .wrap(flate2::write::DeflateEncoder::new(&mut entry, flate2::Compression::default()));
        writer.write_all(content).unwrap();
        let (encoder, descriptor) = writer.finish().unwrap();
        encoder.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap()
}

#[test]
fn a_table_as_people_save_it_reads_as_the_clean_one() {
    let clean = contents(&open("a.csv", CLEAN).unwrap());
    assert_eq!(clean[1][0], json!(["007", "Cádiz", 1234.5, "2024-03-25"]));
    let european = "code;city;amount;day\r\n007;Cádiz;1.234,5;25/03/2024\r\n012;A Coruña;-0,25;2/1/2024\r\n340;Málaga;12;03/02/2024\r\n";
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect::<Vec<_>>()
    };
    let records = r#"{"code":"007","city":"Cádiz","amount":1234.5,"day":"2024-03-25"}|{"city":"A Coruña","code":"012","amount":-0.25,"day":"Jan 2, 2024"}|{"code":"340","city":"Málaga","amount":12,"day":"3 February 2024"}"#;
    let text = |cell: &str, text: &str| {
        format!(r#"<c r="{cell}" t="inlineStr"><is><t>{text}</t></is></c>"#)
    };
    let row = |(line, (code, city, amount, day))| {
        format!(
            r#"<row>{}{}<c r="D{line}"><v>{amount}</v></c><c r="E{line}" s="1"><v>{day}</v></c></row>"#,
            text(&format!("B{line}"), code),
            text(&format!("C{line}"), city)
        )
    };
    let sheet = format!(
        "<worksheet><sheetData><row>{}</row><row>{}</row>{}</sheetData></worksheet>",
        text("B1", "Sales"),
        [("B3", "code"), ("C3", "city"), ("D3", "amount"), ("E3", "day")]
            .map(|(cell, name)| text(cell, name))
            .concat(),
        (4..)
            .zip([
                ("007", "Cádiz", 1234.5, 45376),
                ("012", "A Coruña", -0.25, 45293),
                ("340", "Málaga", 12.0, 45325)
            ])
            .map(row)
            .collect::<String>()
    );
    let variants: Vec<(&str, Vec<u8>)> = vec![
        ("bom.CSV", format!("\u{feff}{CLEAN}").into()),
        ("mac.csv", CLEAN.replace('\n', "\r").into()),
        ("tabs.tsv", CLEAN.replace(',', "\t").into()),
        ("padded.csv", CLEAN.replace(',', " , ").replace('\n', ",,\n").into()),
        ("european.csv", european.into()),
        ("excel.csv", format!("sep=;\r\n{european}").into()),
        ("windows.csv", encoding_rs::WINDOWS_1252.encode(european).0.into()),
        ("little.txt", utf16(&european.replace(';', "\t"), u16::to_le_bytes)),
        ("big.csv", utf16(CLEAN, u16::to_be_bytes)),
        (
            "american.csv",
            CLEAN
                .replace("1234.5", "\"$1,234.50\"")
                .replace("2024-03-25", "3/25/2024")
                .replace("2024-01-02", "1/2/2024")
                .into(),
        ),
        (
            "titled.csv",
            format!("Sales report,,,\nMade on,2024-04-01\n\n,,,\n{CLEAN}\n,,,\n").into(),
        ),
        ("joined.csv", CLEAN.replace("012,", "\nCode,City,Amount,Day\n012,").into()),
        ("list.json", format!("\u{feff}[{}]", records.replace('|', ",")).into()),
        (
            "wrapped.json",
            format!(r#"{{"count":3,"items":[{}]}}"#, records.replace('|', ",")).into(),
        ),
        ("lines.jsonl", records.replace('|', "\r\n\r\n").into()),
        ("book.xlsx", workbook(&[("xl/worksheets/sheet1.xml", sheet.as_bytes())])),
    ];
    for (name, content) in variants {
        assert_eq!(contents(&open(name, content).unwrap()), clean, "{name}");
    }
}

#[test]
fn what_could_mean_two_things_stays_text_and_is_named() {
    for (content, first, note) in [
        ("a;b\n1.234;x\n2.500;y\n", json!("1.234"), "could be decimal"),
        ("a,b\n\"1,234\",x\n", json!("1,234"), "could be decimal"),
        ("a,b\n01/02/2024,x\n03/04/2024,y\n", json!("01/02/2024"), "day or the month"),
        ("a,b\n1,x\nabout 2,y\n", json!("1"), "also \"about 2\""),
        ("a,b\nN/A,x\n2,y\n", json!(null), "count as empty"),
        ("a,b\nx,1\nTotal,1\n", json!("x"), "looks like a total"),
        ("1,x\n2,y\n", json!(1), "columns are numbered"),
        ("a;b\n1.234;0,5\n", json!(1234), ""),
        ("a,b\n1.234,x\n", json!(1.234), ""),
        ("a\n1,5\n22,25\n", json!(1.5), ""),
        ("a\nRuiz, Ana\nb\nc\nd\n", json!("Ruiz, Ana"), ""),
        ("a,b\n4111111111111111,x\n", json!("4111111111111111"), ""),
        ("a,b\n1/13/2024 9:05 PM,x\n", json!("2024-01-13 21:05:00"), ""),
    ] {
        let database = open("a.csv", content).unwrap();
        let notes = database.dataset.notes.concat();
        assert_eq!(contents(&database)[1][0][0], first, "{content}");
        assert!(notes.contains(note) && notes.is_empty() == note.is_empty(), "{content}: {notes}");
    }
    assert_eq!(
        contents(&open("a.csv", ",a,A,\"b\"\"\n c\",2024\n0,x,y,z,1\n").unwrap())[0],
        json!(["column_1", "a", "A_2", "b\" c", "2024"])
    );
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    let bomb = workbook(&[("xl/sharedStrings.xml", &vec![b' '; 20 << 20])]);
    for (name, content, cause) in [
        ("a.csv", &b"a,b\n1,\"x\n2,y\n"[..], "line 2 is never closed"),
        ("a.csv", b"\n,,\n", "no table"),
        ("a.csv", b"a\0,\0b\0", "not text"),
        ("a.csv", "x,".repeat(1_002).as_bytes(), "over 1000 columns"),
        ("a.jsonl", b"{\"a\":1}\n{\"a\":", "line 2"),
        ("a.xlsx", b"a,b", "no workbook"),
        ("a.xlsx", &bomb, "expands"),
        ("a.xls", b"", "save it as"),
    ] {
        let problem = open(name, content).err().unwrap();
        assert!(problem.contains(cause), "{problem}");
    }
}

#[test]
fn no_query_writes_attaches_or_runs_on() {
    let database = open("a.csv", CLEAN).unwrap().within(Duration::from_millis(100));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("other.db").display().to_string();
    for sql in [
        "DELETE FROM data",
        "WITH x AS (SELECT 1) UPDATE data SET code = 1 RETURNING code",
        "SELECT 1; DROP TABLE data",
        "CREATE TEMP TABLE t (a)",
        "PRAGMA query_only = 0",
        &format!("ATTACH '{path}' AS other"),
        &format!("VACUUM INTO '{path}'"),
        "",
    ] {
        let problem = database.query(sql, 1).err().unwrap();
        assert!(problem.contains("only one SELECT"), "{sql}: {problem}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    let endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT";
    assert!(
        database
            .query(&format!("{endless} count(*) FROM n"), 1)
            .err()
            .unwrap()
            .contains("was stopped")
    );
    assert!(database.query(&format!("{endless} i FROM n"), 5).unwrap().is_cut);
    assert_eq!(
        database.query("SELECT sum(amount) + 0.1 + 0.2 FROM data;", 1).unwrap().rows,
        [[1246.55]]
    );
}

#[test]
fn pages_of_a_sorted_or_filtered_sheet_hold_each_row_once() {
    let lines: String =
        (0..1_000).map(|row| format!("{row},{}%\n", ["b", "A", "c_"][row % 3])).collect();
    let database = open("a.csv", format!("rowid,letter\n{lines}")).unwrap();
    let all = |wanted: RowQuery| {
        (0..5)
            .flat_map(|page| {
                database
                    .rows(&RowQuery { offset: Some(page * 300), ..wanted.clone() }, 300)
                    .unwrap()
                    .rows
            })
            .map(|row| row[0].as_u64().unwrap())
            .collect::<Vec<_>>()
    };
    assert_eq!(all(RowQuery::default()), Vec::from_iter(0..1_000));
    let by_letter: Vec<_> =
        [2, 0, 1].into_iter().flat_map(|first| (first..1_000).step_by(3)).collect();
    assert_eq!(
        all(RowQuery {
            sort: Some("Letter".into()),
            descending: Some(true),
            ..RowQuery::default()
        }),
        by_letter
    );
    assert_eq!(
        all(RowQuery { filter: Some("_%".into()), ..RowQuery::default() }),
        by_letter[..333]
    );
}

#[test]
fn a_dashboard_sums_amounts_averages_prices_and_keeps_markup_as_text() {
    let lines: String = (0..30)
        .map(|row| {
            format!(
                "{row},2024-{:02}-01,{},{}.5,{row}\n",
                row % 12 + 1,
                ["</script>", "web"][row % 2],
                row + 1
            )
        })
        .collect();
    let database = open("a.csv", format!("orderId,day,channel,price,sales\n{lines}")).unwrap();
    let (page, contents) = Dashboard::of(&database, None).unwrap().render("/*script*/").unwrap();
    assert_eq!(
        contents[..5],
        [
            r#"kpi "Rows""#,
            r#"kpi "Total sales""#,
            r#"kpi "Average price""#,
            r#"line "Total sales by month""#,
            r#"donut "Total sales by channel""#
        ]
    );
    assert_eq!(page.matches("</script>").count(), 2);
}

#[test]
fn a_cell_that_a_spreadsheet_would_run_is_marked_as_text() {
    assert_eq!(without_formulas(b"a;b\n-1,5;-\n"), None);
    assert_eq!(
        without_formulas(b"a,b\n=1+1,-2\n\"@x,y\",-2+3\n").unwrap(),
        b"a,b\n'=1+1,-2\n\"'@x,y\",'-2+3\n"
    );
}

#[test]
fn a_filter_knows_the_case_of_any_letter() {
    let database = open("a.csv", "town,n\nÁVILA,1\nMálaga [*],2\nMálaga x,3\n").unwrap();
    for (filter, found) in [("ávila", 1), ("MÁLAGA", 2), ("ÁLAGA [*]", 1), ("á?", 0)] {
        let wanted = RowQuery { filter: Some(filter.into()), ..RowQuery::default() };
        assert_eq!(database.rows(&wanted, 9).unwrap().rows.len(), found, "{filter}");
    }
}
