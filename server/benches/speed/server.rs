//! The built binary, as a process of its own.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use crate::database::Database;

pub struct Server {
    pub port: u16,
    process: Child,
}

impl Server {
    pub fn start(database: &Database, flags: &[&str]) -> Self {
        let mut process = Command::new(env!("CARGO_BIN_EXE_procura"))
            .args(["serve", "--demo", "--port", "0", "--rate-limit", "0", "--data-dir"])
            .arg(database.dir.path())
            .args(flags)
            // So that no real database or PayPal credential is picked up.
            .env_clear()
            .envs(database.postgres_url.iter().map(|url| ("DATABASE_URL", url)))
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut serving_at = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut serving_at).unwrap();
        Self { port: serving_at.trim().rsplit(':').next().unwrap().parse().unwrap(), process }
    }

    /// The most that has been resident, as Linux tells it.
    pub fn peak_memory(&self) -> String {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.id()));
        let status = status.unwrap_or_default();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        peak.unwrap_or("unknown").trim().to_owned()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}
