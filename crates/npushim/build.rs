fn main() {
    // Never unloaded: our threads, exit handlers and thread-local destructors outlive any `dlclose`.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libnpushim.so,-z,nodelete");
}
