//! Pages of rows and totals. Both are read from indexes, so they stay quick on a large cache.

use lanewright_request::TargetName;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::database::{Value, sql};
use super::{Entry, Store, StoreError, versions};

const DEFAULT_PAGE_ROWS: u32 = 50;
const MAX_PAGE_ROWS: u32 = 500;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    ToSchema,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
#[schema(as = RowStatus)]
pub enum Status {
    Optimal,
    BestKnown,
}

impl Status {
    /// A condition on `sequences`, which every row meets if no status is given.
    pub(super) fn condition(status: Option<Self>) -> String {
        match status {
            Some(Self::Optimal) => versions::optimal(),
            Some(Self::BestKnown) => format!("NOT {}", versions::optimal()),
            None => "TRUE".to_owned(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Sort {
    #[default]
    Hits,
    Ops,
    /// How far the cost is from the lower bound.
    Gap,
    Updated,
}

/// Which rows to list, and in what order.
#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Browse {
    #[param(inline)]
    pub target: Option<TargetName>,
    #[param(inline)]
    pub status: Option<Status>,
    pub min_ops: Option<u32>,
    pub max_ops: Option<u32>,
    /// The first digits of a key.
    pub key: Option<String>,
    #[param(inline)]
    pub sort: Sort,
    pub ascending: bool,
    /// How many rows to skip.
    pub offset: u64,
    /// The most rows to list: 50 by default, and never over 500.
    pub limit: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Page {
    /// The rows that pass the filters, on all pages.
    pub total: u64,
    /// Damaged and unconfirmed rows are left out.
    pub entries: Vec<Entry>,
}

/// Totals over a cache.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct Statistics {
    pub rows: u64,
    pub optimal: u64,
    /// Instructions in all the programs.
    pub ops: u64,
    /// Instructions in their baselines.
    pub baseline_ops: u64,
    /// Roughly the space that the rows take.
    pub bytes: u64,
    /// Problems that were asked for and have no row.
    pub misses: u64,
    /// Jobs that wait for `warm` workers, or are held by them.
    pub queued: u64,
    /// By target, then by length.
    pub lengths: Vec<LengthCount>,
}

/// The rows of one target whose programs have one length.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct LengthCount {
    pub target: String,
    pub ops: u64,
    pub rows: u64,
    pub optimal: u64,
}

impl Browse {
    /// A condition on `sequences`, and its parameters.
    fn filter(&self) -> (String, Vec<Value>) {
        let prefix = self.key.as_ref().map(|key| key.trim().to_lowercase().replace('\0', "?"));
        let tests: [(&str, Option<Value>); 5] = [
            ("target =", self.target.map(|target| target.to_string().into())),
            ("ops >=", self.min_ops.map(Value::from)),
            ("ops <=", self.max_ops.map(Value::from)),
            ("key >=", prefix.clone().map(Value::from)),
            ("key <", prefix.map(|prefix| (prefix + "g").into())),
        ];
        let (mut condition, mut parameters) = (Status::condition(self.status), Vec::new());
        for (test, value) in tests.into_iter().filter_map(|(test, value)| Some((test, value?))) {
            parameters.push(value);
            condition += &format!(" AND {test} ${}", parameters.len());
        }
        (condition, parameters)
    }

    fn order(&self) -> String {
        let column = match self.sort {
            Sort::Hits => "hits",
            Sort::Ops => "ops",
            Sort::Gap => "gap",
            Sort::Updated => "updated_at",
        };
        let direction = if self.ascending { "ASC" } else { "DESC" };
        format!("ORDER BY {column} {direction}, id {direction}")
    }
}

impl Store {
    pub async fn browse(&self, browse: &Browse) -> Result<Page, StoreError> {
        let ((filter, parameters), order) = (browse.filter(), browse.order());
        let count = sql(format!("SELECT count(*) AS total FROM sequences WHERE {filter}"));
        let total = self.at(self.reader().row(count.bind_all(parameters.clone())).await)?;
        let (limit, offset) = (parameters.len() + 1, parameters.len() + 2);
        let page = sql(format!(
            "SELECT * FROM sequences WHERE id IN
                 (SELECT id FROM sequences WHERE {filter} {order} LIMIT ${limit} OFFSET ${offset})
             {order}"
        ));
        let rows = browse.limit.unwrap_or(DEFAULT_PAGE_ROWS).min(MAX_PAGE_ROWS);
        let page = page.bind_all(parameters).bind(rows).bind(browse.offset);
        let entries = self.at(self.reader().map(page, |row| self.servable(&row, None)).await)?;
        Ok(Page { total: total.unwrap_or_default().count("total"), entries })
    }

    pub async fn statistics(&self) -> Result<Statistics, StoreError> {
        let optimal = versions::optimal();
        let groups = sql(format!(
            "SELECT target, ops, count(*) AS total,
                 count(*) FILTER (WHERE {optimal}) AS optimal,
                 CAST(sum(baseline_ops) AS BIGINT) AS baseline_ops,
                 CAST(sum(bytes) AS BIGINT) AS bytes
             FROM sequences GROUP BY target, ops ORDER BY target, ops"
        ));
        let (misses, queued) = (self.count("misses").await?, self.queued().await?);
        let mut totals = Statistics { misses, queued, ..Statistics::default() };
        for group in self.at(self.reader().rows(groups).await)? {
            let [ops, rows, optimal] = ["ops", "total", "optimal"].map(|name| group.count(name));
            totals.rows += rows;
            totals.optimal += optimal;
            totals.ops = totals.ops.saturating_add(ops.saturating_mul(rows));
            totals.baseline_ops += group.count("baseline_ops");
            totals.bytes += group.count("bytes");
            let target = group.text("target").unwrap_or_default().to_owned();
            totals.lengths.push(LengthCount { target, ops, rows, optimal });
        }
        Ok(totals)
    }

    pub(super) async fn count(&self, table: &'static str) -> Result<u64, StoreError> {
        let count = sql(format!("SELECT count(*) AS total FROM {table}"));
        Ok(self.at(self.reader().row(count).await)?.unwrap_or_default().count("total"))
    }
}
