//! `report.json`.

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{FORMAT_VERSION, Report};
use crate::finished::FinishedTable;
use crate::origin::Origin;
use crate::table::Row;

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let report = json!({
            "format_version": FORMAT_VERSION,
            "profile": self.profile,
            "run": self.run,
            "claims": self.claims,
            "tables": Vec::from_iter(self.tables().map(table)),
            "unfinished": self.unfinished,
        });
        report.serialize(serializer)
    }
}

fn table((table, origin): (&FinishedTable, &Origin)) -> Value {
    let row = |row: &Row| {
        let mut row = json!(row);
        row["commit"] = json!(origin.commit);
        row["machine"] = json!(origin.machine());
        row
    };
    json!({
        "name": table.name,
        "title": table.title,
        "metric": table.metric,
        "note": table.note,
        "rows": Vec::from_iter(table.rows.iter().map(row)),
    })
}
