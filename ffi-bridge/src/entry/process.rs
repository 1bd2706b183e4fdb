//! The start and end of the bridge, and of its handles.

use ferrule_loader::{MemorySettings, SparkVersion};
use ferrule_registry::{Environment, Platform, Settings};
use jni::objects::JByteArray;

use super::entry;
use crate::host::Host;
use crate::logger;
use crate::marshal::{self, JByteArrays};
use crate::network::SparkNetwork;

entry! {
    fn start(
        env,
        spark_version: JByteArray<'local>,
        os: JByteArray<'local>,
        arch: JByteArray<'local>,
        library_path: JByteArray<'local>,
        temp_folder: JByteArray<'local>,
    ) {
        logger::install(env)?;
        let environment = Environment {
            platform: Platform::detect(&marshal::text(env, &os)?, &marshal::text(env, &arch)?),
            library_path: marshal::text(env, &library_path)?.into(),
            program_path: std::env::var_os("PATH").unwrap_or_default(),
            temp_folder: marshal::text(env, &temp_folder)?.into(),
        };
        Host::start(environment, SparkVersion::new(&marshal::text(env, &spark_version)?));
        Ok(())
    }

    fn configure(env, conf: JByteArrays<'local>, files_root: JByteArray<'local>) {
        let conf = marshal::pairs(env, &conf)?;
        let settings = Settings::new(
            &conf,
            marshal::text(env, &files_root)?.into(),
            std::env::current_dir().unwrap_or_default(),
        );
        Host::get()?.configure(settings, MemorySettings::new(&conf), SparkNetwork::new(env)?);
        Ok(())
    }

    fn removeFiles(_env) {
        Host::get()?.application()?.remove_files();
        Ok(())
    }

    fn close(_env, handle: i64) {
        Host::get()?.handles.close(handle)
    }
}
