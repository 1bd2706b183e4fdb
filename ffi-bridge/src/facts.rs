//! What Java's `NativeSession` reports of a session.

use ferrule_loader::Options;
use ferrule_registry::{AddedFile, PATHS_SETTING, SessionFacts};
use jni::Env;

use crate::error::{Error, Result};
use crate::marshal::{self, JByteArrays};

/// Reads the session's UUID, and then records that each start with their kind.
pub fn read(
    env: &mut Env<'_>,
    records: &JByteArrays<'_>,
    settings: &Options,
) -> Result<SessionFacts> {
    let malformed = || Error::Internal("the facts of a session are malformed".to_owned());
    let mut fields = marshal::texts(env, records)?.into_iter();
    let mut facts = SessionFacts {
        id: fields.next().ok_or_else(malformed)?,
        paths: settings.get(PATHS_SETTING).unwrap_or_default().to_owned(),
        ..SessionFacts::default()
    };
    while let Some(kind) = fields.next() {
        let mut field = || fields.next().ok_or_else(malformed);
        let mut added = || {
            Ok::<_, Error>(AddedFile {
                scope: field()?,
                uri: field()?,
                time: field()?.parse().map_err(|_| malformed())?,
            })
        };
        match kind.as_str() {
            "file" => facts.files.push(added()?),
            "jar" => facts.jars.push(added()?),
            "ancestor" => facts.ancestors.push(field()?),
            "manifest" => facts.manifests.push(field()?),
            "shared manifest" => facts.shared_manifests.push(field()?),
            _ => return Err(malformed()),
        }
    }
    Ok(facts)
}
