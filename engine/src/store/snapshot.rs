//! A copy of a cache as one SQLite file, which needs no other file beside it.

use std::path::Path;

use super::database::sql;
use super::record::reencode;
use super::{Location, Store, StoreError, StoreFault, StoreOptions, merge};

impl Store {
    /// Copies every sound row to a file that works from a read-only folder, and gives their number.
    /// The file appears whole or not at all, and never replaces one that is there.
    pub async fn snapshot(&self, path: &Path) -> Result<u64, StoreError> {
        let location = Location::from(path.to_owned());
        let at = |cause: std::io::Error| StoreFault::from(cause).at(&location);
        let folder = std::path::absolute(path).map_err(at)?.with_file_name("");
        let scratch =
            tempfile::Builder::new().prefix(".snapshot").tempdir_in(folder).map_err(at)?;
        let [draft, packed] = ["draft", "packed"].map(|name| scratch.path().join(name));
        let copy = Self::open(&draft.into(), &StoreOptions::default()).await?;
        let rows = self.copy_into(&copy, &packed).await;
        copy.close().await;
        let rows = rows?;
        std::fs::File::open(&packed).and_then(|file| file.sync_all()).map_err(at)?;
        let packed = tempfile::TempPath::try_from_path(packed).map_err(at)?;
        packed.persist_noclobber(path).map_err(|refusal| at(refusal.error))?;
        Ok(rows)
    }

    async fn copy_into(&self, draft: &Self, packed: &Path) -> Result<u64, StoreError> {
        let (mut scan, mut rows) = (self.scan(), 0);
        while let Some(page) = scan.next_page().await? {
            let mut writes = Vec::new();
            for scanned in &page {
                match scanned {
                    Ok(entry) => writes.extend(merge::copy(&self.at(reencode(entry))?)),
                    Err(damage) => tracing::warn!("{}: {damage}", self.location()),
                }
            }
            rows += page.iter().flatten().count() as u64;
            draft.at(draft.database().writer.execute_all(writes).await)?;
        }
        // Its output is packed, and in rollback mode, in which readers make no files.
        draft.change(sql("VACUUM INTO $1").bind(packed.display().to_string())).await?;
        Ok(rows)
    }
}
