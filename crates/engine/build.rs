fn main() {
    // sqlx embeds the migrations, and cannot tell cargo about a new file by itself.
    println!("cargo::rerun-if-changed=../../migrations");
}
