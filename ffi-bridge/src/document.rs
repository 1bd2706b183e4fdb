//! What Java holds between calls, without looking inside. Equal contents give equal bytes.

use ferrule_loader::{ReadSpec, ScanRequest, TableOptions};
use ferrule_registry::Location;
use serde::{Deserialize, Serialize};

/// One build of a source, with a table's options. Stays on the driver.
#[derive(Serialize, Deserialize)]
pub struct Table {
    pub location: Location,
    pub options: TableOptions,
}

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
