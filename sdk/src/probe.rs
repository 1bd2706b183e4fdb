//! Finds out which traits a source implements.

use std::any::Any;
use std::marker::PhantomData;
use std::sync::Arc;

use crate::erased::task_writer;
use crate::export::{
    Adviser, BatchReading, Complete, Create, Infer, Instance, StreamReading, Writing,
};
use crate::wire::decode;
use crate::{
    Advise, BatchRead, BatchWrite, CompleteSchema, DataSource, InferSchema, StreamRead,
    StreamReader, StreamWrite,
};

const OWN_TYPE: &str = "an instance stays with the export that made it";

/// Tells which traits `S` implements.
///
/// `Probe::<S>::BATCH_READ` is the inherent constant where its bound holds, and that of [`Lacks`]
/// otherwise. This needs a concrete `S`, which is why a macro does the asking.
pub struct Probe<S>(PhantomData<S>);

/// The answers of [`Probe`] for traits that are not implemented.
pub trait Lacks {
    /// No [`InferSchema`].
    const INFER_SCHEMA: Option<Infer> = None;
    /// No [`CompleteSchema`].
    const COMPLETE_SCHEMA: Option<Complete> = None;
    /// No [`BatchRead`].
    const BATCH_READ: Option<BatchReading> = None;
    /// No [`Advise`].
    const ADVISE: Option<Adviser> = None;
    /// No [`StreamRead`].
    const STREAM_READ: Option<StreamReading> = None;
    /// No [`BatchWrite`].
    const BATCH_WRITE: Option<Writing> = None;
    /// No [`StreamWrite`].
    const STREAM_WRITE: Option<Writing> = None;
}

impl<S> Lacks for Probe<S> {}

impl<S: DataSource> Probe<S> {
    /// Makes an `S`.
    pub const CREATE: Create = |options| Ok(Arc::new(S::new(options)?));

    fn source(instance: &Instance) -> &S {
        (instance as &dyn Any).downcast_ref().expect(OWN_TYPE)
    }
}

impl<S: InferSchema> Probe<S> {
    /// `S` has [`InferSchema`].
    pub const INFER_SCHEMA: Option<Infer> = Some(|instance| Self::source(instance).schema());
}

impl<S: CompleteSchema> Probe<S> {
    /// `S` has [`CompleteSchema`].
    pub const COMPLETE_SCHEMA: Option<Complete> =
        Some(|instance, given| Self::source(instance).complete_schema(given));
}

impl<S: BatchRead> Probe<S> {
    /// `S` has [`BatchRead`].
    pub const BATCH_READ: Option<BatchReading> = Some(BatchReading {
        prunes_fields: S::PRUNES_FIELDS,
        planner: |instance| Arc::downcast::<S>(instance).expect(OWN_TYPE),
        read: |mut state, mut partition, schema, task| {
            let (state, partition) = (decode(&mut state)?, decode(&mut partition)?);
            Ok(Box::new(S::read(state, partition, schema, task)?))
        },
    });
}

impl<S: Advise> Probe<S> {
    /// `S` has [`Advise`].
    pub const ADVISE: Option<Adviser> = Some(|instance, scan, plan| {
        Self::source(instance).advise(scan, plan.downcast_ref().expect(OWN_TYPE))
    });
}

impl<S: StreamRead> Probe<S> {
    /// `S` has [`StreamRead`].
    pub const STREAM_READ: Option<StreamReading> = Some(StreamReading {
        reader: |instance, scan| Ok(Box::new(Self::source(instance).stream_reader(scan)?)),
        read: |mut state, mut partition, schema, task| {
            let (state, partition) = (decode(&mut state)?, decode(&mut partition)?);
            Ok(Box::new(S::Reader::read(state, partition, schema, task)?))
        },
    });
}

impl<S: BatchWrite> Probe<S> {
    /// `S` has [`BatchWrite`].
    pub const BATCH_WRITE: Option<Writing> = Some(Writing {
        can_overwrite: S::CAN_OVERWRITE,
        writer: |instance, job, _| Ok(Box::new(Self::source(instance).batch_writer(job)?)),
        task_writer: task_writer::<S::Writer>,
    });
}

impl<S: StreamWrite> Probe<S> {
    /// `S` has [`StreamWrite`].
    pub const STREAM_WRITE: Option<Writing> = Some(Writing {
        can_overwrite: S::CAN_OVERWRITE,
        writer: |instance, job, query_id| {
            let source = Self::source(instance);
            let query_id = query_id.expect("its id is what makes a write a streaming one");
            Ok(Box::new(source.stream_writer(job, query_id)?))
        },
        task_writer: task_writer::<S::Writer>,
    });
}
