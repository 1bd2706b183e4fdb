//! The JNI entry points behind Ferrule's jar.
