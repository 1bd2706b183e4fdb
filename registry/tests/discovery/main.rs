//! Discovery through the registry's public interface, on real files and with no JVM.

mod added;
mod archives;
mod executors;
mod fixture;
mod installed;
mod listing;
mod manifests;
mod packages;
mod writing;
