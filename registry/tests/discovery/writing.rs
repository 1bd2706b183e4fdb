//! What is written can be read.

use std::collections::BTreeMap;
use std::fs::{self, File};

use ferrule_registry::{PackageReader, PackageWriter, Platform, local_path, paths_setting};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_package_gives_back_its_names_and_files(
        names in prop::collection::vec("[^\\x00]{1,8}", 1..4),
        files in prop::collection::btree_map("[a-z][a-z0-9 é%#+-]{0,8}\\.so", any::<Vec<u8>>(), 1..4),
        extension in "sparkpkg|jar",
    ) {
        let folder = tempfile::tempdir().unwrap();
        let paths = Vec::from_iter(files.keys().map(|name| folder.path().join(name)));
        let platform = Platform::new("linux", "aarch64", false);
        let mut writer = PackageWriter::default();
        writer.add_library(&platform, &paths[0]).unwrap();
        for (path, content) in paths.iter().zip(files.values()) {
            fs::write(path, content).unwrap();
            writer.add_beside(&platform, path, None).unwrap();
        }
        let package = folder.path().join("package").with_extension(extension);
        writer.write(&package, &names).unwrap();

        let (file, unpacked) = (File::open(&package).unwrap(), folder.path().join("unpacked"));
        let mut reader = PackageReader::new(&file, &package).unwrap();
        prop_assert_eq!(reader.names(), names);
        let library = reader.unpack(platform.as_str(), &unpacked).unwrap();
        prop_assert_eq!(library.file_name(), paths[0].file_name());
        let read = fs::read_dir(unpacked).unwrap().flatten().map(|entry| {
            (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap())
        });
        prop_assert_eq!(BTreeMap::from_iter(read), files);
    }

    #[test]
    fn any_path_survives_the_setting(names in prop::collection::vec("[a ,%#?é]{0,6}x", 1..4)) {
        let paths = Vec::from_iter(names.iter().map(|name| std::env::temp_dir().join(name)));
        let setting = paths_setting(paths.iter().map(|path| &**path));
        let read = setting.split(',').map(|entry| local_path(entry.trim()).unwrap());
        prop_assert_eq!(Vec::from_iter(read), paths);
    }
}
