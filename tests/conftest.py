import pytest
from support.jvm import DIST, JNI_COMPLAINT, REPOSITORY, Jvm


@pytest.fixture(scope="session")
def jvm(tmp_path_factory):
    if not (DIST / "ferrule.jar").is_file():
        pytest.exit("dist/ferrule.jar is missing: run `cargo xtask dist`", returncode=1)
    jvm = Jvm(tmp_path_factory.mktemp("jvm"))
    yield jvm
    jvm.stop()
    assert not JNI_COMPLAINT.findall(jvm.new_output())


@pytest.fixture(scope="session")
def spark(jvm):
    """The shared session. The packages in dist/ are among its configured paths."""
    return jvm.spark


@pytest.fixture(autouse=True)
def _watch_jvm(jvm, request):
    """Fails the test that makes -Xcheck:jni complain, and ends the run if the JVM dies."""
    yield
    output = jvm.new_output()
    print(output)
    if not jvm.is_alive():
        request.session.shouldstop = f"the JVM died in {request.node.nodeid}"
    assert jvm.is_alive()
    assert not JNI_COMPLAINT.findall(output)


@pytest.fixture(scope="session")
def shared_data():
    folder = REPOSITORY.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(f"the public test files are not in {folder}")
    return folder
