fn main() -> std::process::ExitCode {
    tl_lint::main()
}
