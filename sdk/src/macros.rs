//! The export macro.

/// Exports data sources under their names. Use it once in a `cdylib`.
///
/// It takes `"name" => Type` pairs, separated by commas, and defines the library's two symbols,
/// `spark_ds_init` and `ferrule_init`. What a source can do follows from the traits that its type
/// implements.
///
/// The build fails under `panic = "abort"`, where a panic would end the whole executor.
///
/// # The init hook
///
/// `init = function` before the pairs names a `fn() -> Result<()>` that runs once in each process,
/// on the driver and on executors, before any other code of the sources. It can log. If it fails or
/// panics it is not tried again, and each query in that process fails with its message.
///
/// ```standalone_crate
/// # use ferrule_sdk::prelude::*;
/// # struct Orders;
/// # impl DataSource for Orders {
/// #     fn new(_: &Options) -> Result<Self> { Ok(Self) }
/// # }
/// # type Invoices = Orders;
/// fn set_up() -> Result<()> {
///     log::info!("version {}", env!("CARGO_PKG_VERSION"));
///     Ok(())
/// }
///
/// export!(init = set_up, "orders" => Orders, "invoices" => Invoices);
/// # fn main() {}
/// ```
#[macro_export]
macro_rules! export {
    ($(init = $init:expr,)? $($name:literal => $source:ty),+ $(,)?) => {
        #[cfg(not(panic = "unwind"))]
        ::core::compile_error!(
            "a data source needs `panic = \"unwind\"`: otherwise a panic ends Spark's JVM"
        );

        // `ferrule pack` reads the names here, since it cannot load a library for another platform.
        const _: () = {
            const NAMES: &str = ::core::concat!($($name, "\0"),+);
            #[used]
            #[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__ferrule"))]
            #[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".ferrule"))]
            static SOURCES: [u8; NAMES.len()] = *NAMES.as_bytes().first_chunk().unwrap();
        };

        #[doc(hidden)]
        struct __FerruleExports;

        const _: () = {
            #[allow(unused_imports)]
            use $crate::__private::Lacks as _;

            impl $crate::__private::Library for __FerruleExports {
                const EXPORTS: &'static [$crate::__private::Export] = &[$(
                    $crate::__private::Export {
                        name: $name,
                        settings: <$source as $crate::DataSource>::SETTINGS,
                        counters: <$source as $crate::DataSource>::COUNTERS,
                        create: <$crate::__private::Probe<$source>>::CREATE,
                        infer_schema: <$crate::__private::Probe<$source>>::INFER_SCHEMA,
                        complete_schema: <$crate::__private::Probe<$source>>::COMPLETE_SCHEMA,
                        batch_read: <$crate::__private::Probe<$source>>::BATCH_READ,
                        advise: <$crate::__private::Probe<$source>>::ADVISE,
                        stream_read: <$crate::__private::Probe<$source>>::STREAM_READ,
                        batch_write: <$crate::__private::Probe<$source>>::BATCH_WRITE,
                        stream_write: <$crate::__private::Probe<$source>>::STREAM_WRITE,
                    }
                ),+];

                $(fn prepare() -> $crate::Result<()> {
                    static __HOOK: $crate::__private::InitHook = $crate::__private::InitHook::new();
                    __HOOK.run($init)
                })?
            }
        };

        /// The entry point that Spark calls.
        ///
        /// # Safety
        /// The caller follows the C interface for native data sources.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn spark_ds_init(
            host: *const $crate::__private::SparkDsHost,
            library: *mut *const $crate::__private::SparkDsLibrary,
        ) -> ::core::ffi::c_int {
            // SAFETY: the caller's promise is passed on.
            unsafe { $crate::__private::init::<__FerruleExports>(host, library) }
        }

        /// The entry point of what Ferrule adds to that interface.
        ///
        /// # Safety
        /// The caller follows the C interface for native data sources.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn ferrule_init(
            host: *const $crate::__private::FerruleHost,
            library: *mut *const $crate::__private::FerruleLibrary,
        ) -> ::core::ffi::c_int {
            // SAFETY: the caller's promise is passed on.
            unsafe { $crate::__private::extend::<__FerruleExports>(host, library) }
        }
    };
}
