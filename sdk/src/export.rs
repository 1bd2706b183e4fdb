//! The export macro, and the type-erased form of a source that it builds.

use std::any::Any;
use std::marker::PhantomData;
use std::sync::Arc;

use arrow_schema::{Schema, SchemaRef};
use ferrule_abi::SPARK_DS_BATCH_READ;

use crate::{
    BatchRead, Batches, Context, DataSource, InferSchema, Options, Plan, Result, Scan, Task, wire,
};

/// Exports data sources under their names. Use it once in a `cdylib`.
///
/// It takes `"name" => Type` pairs, separated by commas, and defines the library's only symbol,
/// `spark_ds_init`. What a source can do follows from the traits that its type implements.
///
/// The build fails under `panic = "abort"`, where a panic would end the whole executor.
#[macro_export]
macro_rules! export {
    ($($name:literal => $source:ty),+ $(,)?) => {
        #[cfg(not(panic = "unwind"))]
        ::core::compile_error!(
            "a data source needs `panic = \"unwind\"`: otherwise a panic ends Spark's JVM"
        );

        /// The entry point that Spark calls.
        ///
        /// # Safety
        /// The caller follows the C interface for native data sources.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn spark_ds_init(
            host: *const $crate::__private::SparkDsHost,
            library: *mut *const $crate::__private::SparkDsLibrary,
        ) -> ::core::ffi::c_int {
            #[allow(unused_imports)]
            use $crate::__private::Lacks as _;

            struct __Exports;
            impl $crate::__private::Library for __Exports {
                const EXPORTS: &'static [$crate::__private::Export] = &[$(
                    $crate::__private::Export {
                        name: $name,
                        create: <$crate::__private::Probe<$source>>::CREATE,
                        infer_schema: <$crate::__private::Probe<$source>>::INFER_SCHEMA,
                        batch_read: <$crate::__private::Probe<$source>>::BATCH_READ,
                    }
                ),+];
            }
            // SAFETY: the caller's promise is passed on.
            unsafe { $crate::__private::init::<__Exports>(host, library) }
        }
    };
}

/// The sources of one library.
pub trait Library {
    /// In the order of the macro's arguments.
    const EXPORTS: &'static [Export];
}

/// A value of some [`DataSource`] type.
pub type Instance = dyn Any + Send + Sync;

type Create = fn(&Options) -> Result<Arc<Instance>>;
type Infer = fn(&Instance) -> Result<Schema>;
type EncodedPlan = Plan<Vec<u8>, Vec<u8>>;
type Open = for<'task> fn(&[u8], &[u8], SchemaRef, Task<'task>) -> Result<Box<dyn Batches + 'task>>;

/// One name, with the operations that its type has.
pub struct Export {
    /// The name in `format(...)`.
    pub name: &'static str,
    /// See [`DataSource`].
    pub create: Create,
    /// See [`InferSchema`].
    pub infer_schema: Option<Infer>,
    /// See [`BatchRead`].
    pub batch_read: Option<ErasedBatchRead>,
}

/// [`BatchRead`] on bytes.
#[derive(Clone, Copy)]
pub struct ErasedBatchRead {
    plan: fn(&Instance, &Scan, Vec<u8>) -> Result<EncodedPlan>,
    read: Open,
}

impl Export {
    pub(crate) fn find(exports: &'static [Self], name: &str) -> Result<&'static Self> {
        let found = exports
            .iter()
            .find(|export| export.name.to_lowercase() == name.to_lowercase());
        found.with_context(|| {
            let names: Vec<_> = exports.iter().map(|export| export.name).collect();
            format!("the library has no data source `{name}`, only {names:?}")
        })
    }

    pub(crate) fn capabilities(&self) -> u64 {
        self.batch_read.map_or(0, |_| SPARK_DS_BATCH_READ)
    }

    pub(crate) fn schema(&self, source: &Instance) -> Result<Schema> {
        let infer = self
            .infer_schema
            .with_context(|| format!("`{}` cannot infer a schema: give one", self.name))?;
        infer(source)
    }

    /// The state starts with the source's name, which the interface does not tell an executor.
    pub(crate) fn plan(&self, source: &Instance, scan: &Scan) -> Result<EncodedPlan> {
        (self.batch_reader()?.plan)(source, scan, wire::encode(&self.name, Vec::new())?)
    }

    /// Opens a partition for the source that made `state`.
    pub(crate) fn read<'task>(
        exports: &'static [Self],
        mut state: &[u8],
        partition: &[u8],
        schema: SchemaRef,
        task: Task<'task>,
    ) -> Result<Box<dyn Batches + 'task>> {
        let export = Self::find(exports, &wire::decode::<String>(&mut state)?)?;
        (export.batch_reader()?.read)(state, partition, schema, task)
    }

    fn batch_reader(&self) -> Result<ErasedBatchRead> {
        self.batch_read
            .with_context(|| format!("`{}` does not support batch reads", self.name))
    }
}

/// Tells which traits `S` implements.
///
/// `Probe::<S>::BATCH_READ` is the inherent constant where its bound holds, and that of [`Lacks`]
/// otherwise. This needs a concrete `S`, which is why a macro does the asking.
pub struct Probe<S>(PhantomData<S>);

/// The answers of [`Probe`] for traits that are not implemented.
pub trait Lacks {
    /// No [`InferSchema`].
    const INFER_SCHEMA: Option<Infer> = None;
    /// No [`BatchRead`].
    const BATCH_READ: Option<ErasedBatchRead> = None;
}

impl<S> Lacks for Probe<S> {}

impl<S: DataSource> Probe<S> {
    /// Makes an `S`.
    pub const CREATE: Create = |options| Ok(Arc::new(S::new(options)?));

    fn source(instance: &Instance) -> &S {
        instance
            .downcast_ref()
            .expect("an instance stays with the export that made it")
    }
}

impl<S: InferSchema> Probe<S> {
    /// `S` has [`InferSchema`].
    pub const INFER_SCHEMA: Option<Infer> = Some(|instance| Self::source(instance).schema());
}

impl<S: BatchRead> Probe<S> {
    /// `S` has [`BatchRead`].
    pub const BATCH_READ: Option<ErasedBatchRead> = Some(ErasedBatchRead {
        plan: |instance, scan, state_prefix| {
            let Plan { state, partitions } = Self::source(instance).plan(scan)?;
            let encode = |partition| wire::encode(partition, Vec::new());
            Ok(Plan {
                state: wire::encode(&state, state_prefix)?,
                partitions: partitions.iter().map(encode).collect::<Result<_>>()?,
            })
        },
        read: |mut state, mut partition, schema, task| {
            let (state, partition) = (wire::decode(&mut state)?, wire::decode(&mut partition)?);
            Ok(Box::new(S::read(state, partition, schema, task)?))
        },
    });
}
