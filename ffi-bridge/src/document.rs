//! What Java holds between calls, without looking inside. Equal contents give equal bytes.

use ferrule_loader::{ReadSpec, ScanRequest};
use ferrule_registry::Location;
use serde::{Deserialize, Serialize};

/// A scan before planning. Stays on the driver; Spark reuses the results of equal ones.
#[derive(Serialize, Deserialize)]
pub struct Scan {
    pub location: Location,
    pub request: ScanRequest,
}

/// What every task of a scan needs. Goes to the executors, and so holds no options.
#[derive(Serialize, Deserialize)]
pub struct Read {
    pub location: Location,
    pub spec: ReadSpec,
}
