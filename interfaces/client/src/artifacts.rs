//! The routes for artifacts and datasets.

use reqwest::Method;
use rutter_core::artifact::ArtifactInfo;
use rutter_core::dataset::Dataset;
use rutter_core::protocol::{DataFile, ExportArtifact, Page, Receipt, Rows};

use crate::{Error, Host};

impl Host {
    pub async fn artifacts(&self, session: &str) -> Result<Page<ArtifactInfo>, Error> {
        self.get(&["sessions", session, "artifacts"]).await
    }

    pub async fn artifact(&self, session: &str, id: &str) -> Result<ArtifactInfo, Error> {
        self.get(&["sessions", session, "artifacts", id]).await
    }

    pub async fn download_artifact(&self, session: &str, id: &str) -> Result<Vec<u8>, Error> {
        let request = self
            .transport
            .request(Method::GET, &["sessions", session, "artifacts", id, "download"]);
        Ok(self
            .transport
            .send(request)
            .await?
            .bytes()
            .await
            .map_err(|_| self.transport.lost())?
            .into())
    }

    pub async fn export_artifact(
        &self,
        session: &str,
        id: &str,
        request: &ExportArtifact,
    ) -> Result<Receipt, Error> {
        self.post(&["sessions", session, "artifacts", id, "export"], request).await
    }

    pub async fn rerun_artifact(&self, session: &str, id: &str) -> Result<Receipt, Error> {
        self.post(&["sessions", session, "artifacts", id, "rerun"], &serde_json::json!({})).await
    }

    pub async fn delete_artifact(&self, session: &str, id: &str) -> Result<ArtifactInfo, Error> {
        self.delete(&["sessions", session, "artifacts", id]).await
    }

    pub async fn datasets(&self, session: &str) -> Result<Page<Dataset>, Error> {
        self.get(&["sessions", session, "datasets"]).await
    }

    pub async fn dataset(&self, file: &DataFile) -> Result<Dataset, Error> {
        self.get_where(&["datasets", file.sha256.as_str()], &[("name", Some(&file.name))]).await
    }

    pub async fn first_rows(&self, file: &DataFile, sheet: &str) -> Result<Rows, Error> {
        self.get_where(
            &["datasets", file.sha256.as_str(), "rows"],
            &[("name", Some(&file.name)), ("sheet", Some(sheet))],
        )
        .await
    }
}
