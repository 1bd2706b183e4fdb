"""Times Ferrule against its peers on real Spark. `cargo xtask bench --help` has the options."""
