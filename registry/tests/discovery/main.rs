//! Discovery through the registry's public interface, on real files and with no JVM.

mod fixture;
mod installed;
mod manifests;
mod packages;
