//! Opens native Spark data sources and checks all that they return.
