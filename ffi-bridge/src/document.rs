//! What Java holds between calls, without looking inside. Equal contents give equal bytes.

use ferrule_loader::{Options, ReadSpec, ScanRequest, Secrets, WriteSpec};
use ferrule_registry::Location;
use serde::{Deserialize, Serialize};

use crate::settings::Offer;

/// One build of a source, and what its messages must not show.
#[derive(Clone, Serialize, Deserialize)]
pub struct Target {
    pub location: Location,
    pub secrets: Secrets,
}

/// What makes a table the same as another, apart from its schema.
#[derive(Serialize, Deserialize)]
pub struct Identity {
    pub location: Location,
    pub options: Options,
}

/// A scan before planning. Stays on the driver; Spark reuses the results of equal ones.
#[derive(Serialize, Deserialize)]
pub struct Scan {
    pub target: Target,
    pub request: ScanRequest,
    pub offer: Offer,
}

/// What every task of a scan needs.
#[derive(Serialize, Deserialize)]
pub struct Read {
    pub target: Target,
    pub spec: ReadSpec,
}

/// What every task of a write needs.
#[derive(Serialize, Deserialize)]
pub struct Write {
    pub target: Target,
    pub spec: WriteSpec,
}

/// What a [`Read`] and a [`Write`] have in common.
#[derive(Deserialize)]
pub struct ForTasks {
    pub target: Target,
}
