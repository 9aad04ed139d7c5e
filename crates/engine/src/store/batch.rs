//! Many rows in few statements.

use sqlx::AssertSqlSafe;

use super::{Db, Sql};
use crate::Result;

/// SQLite looks each parameter up by name, so much larger batches get slower again.
const BATCH_ROWS: usize = 50;

/// `bind` binds one row's values, in the order of `columns`.
pub async fn insert_all<T>(
    db: &mut Db,
    table: &'static str,
    columns: &[&'static str],
    rows: &[T],
    bind: impl Fn(Sql, &T) -> Sql,
) -> Result<()> {
    let tuple = |row: usize| {
        let places = (1..=columns.len()).map(|column| format!("${}", row * columns.len() + column));
        format!("({})", places.collect::<Vec<_>>().join(", "))
    };
    let tuples: Vec<String> = (0..rows.len().min(BATCH_ROWS)).map(tuple).collect();
    for batch in rows.chunks(BATCH_ROWS) {
        let values = tuples.get(..batch.len()).unwrap_or_default().join(", ");
        let text = format!("INSERT INTO {table} ({}) VALUES {values}", columns.join(", "));
        let insert = batch.iter().fold(Sql::new(AssertSqlSafe(text)), &bind);
        insert.run(db).await?;
    }
    Ok(())
}
