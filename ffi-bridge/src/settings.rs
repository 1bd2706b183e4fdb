//! Fetches the settings that a library asks for, while the query's session is the active one.

use std::collections::BTreeMap;

use ferrule_loader::{HostSettings, Secrets, Source};
use jni::objects::{JByteArray, JClass, JObjectArray};
use jni::strings::JNIStr;
use jni::{Env, jni_sig, jni_str};
use serde::{Deserialize, Serialize};

use crate::document::Target;
use crate::error::Result;
use crate::{marshal, spark};

/// The settings of one operation. They stay on the driver.
#[derive(Default, Serialize, Deserialize)]
pub struct Offer {
    settings: HostSettings,
    secrets: Secrets,
}

impl Offer {
    pub fn fetch(env: &mut Env<'_>, source: &Source) -> Result<Self> {
        let Some(wanted) = source.wanted_settings()? else {
            return Ok(Self::default());
        };
        let class = env.find_class(jni_str!("dev/ferrule/spark/compat/OfferedSettings"))?;
        let prefixes = wanted.prefixes();
        let (session, hadoop) = (wanted.session_keys(), wanted.hadoop_keys());
        let parallelism = env
            .call_static_method(&class, jni_str!("parallelism"), jni_sig!("()I"), &[])?
            .i()?;
        let settings = HostSettings {
            session: look_up(env, &class, jni_str!("session"), session, prefixes)?,
            hadoop: look_up(env, &class, jni_str!("hadoop"), hadoop, prefixes)?,
            parallelism: parallelism.try_into().unwrap_or(0),
        };
        let secrets = spark::secrets(env, settings.iter())?;
        Ok(Self { settings, secrets })
    }

    pub fn to(&self, source: Source) -> Source {
        source.with_settings(self.settings.clone(), &self.secrets)
    }

    /// `target` as tasks get it: with only those secrets of the settings that the library is
    /// `sending` them anyway.
    pub fn for_tasks<'a>(
        &self,
        target: &Target,
        sending: impl IntoIterator<Item = &'a [u8]>,
    ) -> Target {
        Target {
            location: target.location.clone(),
            secrets: target.secrets.and(&self.secrets.found_in(sending)),
        }
    }
}

fn look_up<'a>(
    env: &mut Env<'_>,
    class: &JClass<'_>,
    method: &JNIStr,
    keys: impl Iterator<Item = &'a str>,
    prefixes: &[String],
) -> Result<BTreeMap<String, String>> {
    let keys = marshal::to_arrays(env, &Vec::from_iter(keys))?;
    let prefixes = marshal::to_arrays(env, prefixes)?;
    let arguments = [(&keys).into(), (&prefixes).into()];
    let found = env.call_static_method(class, method, jni_sig!("([[B[[B)[[B"), &arguments)?;
    let found = env.cast_local::<JObjectArray<JByteArray>>(found.l()?)?;
    marshal::pairs(env, &found)
}
