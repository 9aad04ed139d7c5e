//! The issuer's Ed25519 keys. The log says which one signs; private halves are files.

use std::{
    collections::HashMap,
    fs,
    io::Write as _,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use ed25519_dalek::{
    SigningKey,
    pkcs8::{DecodePrivateKey, EncodePrivateKey},
};
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use procura_proof::{
    jws::{Jwk, Jwks},
    record::Event,
};
use serde::Serialize;

use crate::{
    Engine, Error, Result, create_data_dir,
    store::{Db, Json, Write},
};

pub struct KeyRing {
    dir: PathBuf,
    loaded: Mutex<HashMap<String, Arc<EncodingKey>>>,
}

impl Engine {
    /// Every public key that has ever signed, newest first.
    pub async fn jwks(&self) -> Result<Jwks> {
        let rows: Vec<(Json<Jwk>,)> = sql!("SELECT jwk FROM signing_keys ORDER BY seq DESC")
            .all(&mut *self.store.read().await?)
            .await?;
        Ok(Jwks { keys: rows.into_iter().map(|(jwk,)| jwk.0).collect() })
    }

    pub(crate) async fn ensure_signing_key(&self) -> Result<()> {
        let mut write = self.store.write().await?;
        match active_kid(write.db()).await? {
            Some(kid) => drop(self.keys.load(&kid)?),
            None => drop(self.add_signing_key(&mut write).await?),
        }
        write.commit().await
    }

    /// The file comes first: a crash before the commit leaves only a key that nothing names.
    async fn add_signing_key(&self, write: &mut Write) -> Result<Jwk> {
        let jwk = self.keys.generate()?;
        let audit = write.log(Event::Key { jwk: jwk.clone() }).await?;
        sql!(
            "INSERT INTO signing_keys (seq, kid, jwk) VALUES ($1, $2, $3)",
            audit.seq,
            jwk.kid,
            serde_json::to_string(&jwk)?
        )
        .run(write.db())
        .await?;
        Ok(jwk)
    }

    pub(crate) async fn sign(
        &self,
        write: &mut Write,
        typ: &str,
        claims: &(impl Serialize + Sync),
    ) -> Result<String> {
        let kid = active_kid(write.db()).await?.ok_or_else(|| Error::internal("no signing key"))?;
        let key = self.keys.load(&kid)?;
        let header =
            Header { typ: Some(typ.to_owned()), kid: Some(kid), ..Header::new(Algorithm::EdDSA) };
        jsonwebtoken::encode(&header, claims, &key).map_err(Error::internal)
    }
}

async fn active_kid(db: &mut Db) -> Result<Option<String>> {
    let row = sql!("SELECT kid FROM signing_keys ORDER BY seq DESC LIMIT 1").optional(db).await?;
    Ok(row.map(|(kid,)| kid))
}

impl KeyRing {
    pub fn open(data_dir: &Path) -> Result<Self> {
        let dir = data_dir.join("keys");
        create_data_dir(&dir)?;
        Ok(Self { dir, loaded: Mutex::default() })
    }

    fn path(&self, kid: &str) -> PathBuf {
        self.dir.join(format!("{kid}.pk8"))
    }

    fn generate(&self) -> Result<Jwk> {
        let key = SigningKey::from_bytes(&rand::random());
        let jwk = Jwk::from(key.verifying_key());
        // A temporary file is made with mode 0600, and keeps it.
        let mut file = tempfile::NamedTempFile::new_in(&self.dir)?;
        file.write_all(key.to_pkcs8_der().map_err(|e| Error::internal(e.to_string()))?.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(self.path(&jwk.kid)).map_err(Error::internal)?;
        #[cfg(unix)]
        fs::File::open(&self.dir)?.sync_all()?;
        Ok(jwk)
    }

    fn load(&self, kid: &str) -> Result<Arc<EncodingKey>> {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(key) = loaded.get(kid) {
            return Ok(key.clone());
        }
        let path = self.path(kid);
        let unusable = |why: String| {
            Error::internal(format!(
                "the database's log names signing key {kid}, and {} {why}; use the keys folder that belongs to this database",
                path.display()
            ))
        };
        let der = fs::read(&path).map_err(|cause| unusable(format!("cannot be read ({cause})")))?;
        if !SigningKey::from_pkcs8_der(&der)
            .is_ok_and(|key| Jwk::from(key.verifying_key()).kid == kid)
        {
            return Err(unusable("does not hold that key".to_owned()));
        }
        let key = Arc::new(EncodingKey::from_ed_der(&der));
        loaded.insert(kid.to_owned(), key.clone());
        Ok(key)
    }
}
