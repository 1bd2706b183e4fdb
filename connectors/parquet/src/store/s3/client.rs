//! Runs the asynchronous client on the calling thread.
//!
//! A call borrows an idle client, with the runtime that owns its connections, or makes one. So there
//! are as many as there are calls at once, no thread runs between calls, and each task pays for its
//! own decryption.

use std::fs;
use std::pin::pin;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use ferrule_sdk::{Context, Error, Result, Task, anyhow};
use object_store::aws::{
    AmazonS3, AmazonS3Builder, AmazonS3ConfigKey as Key, resolve_bucket_region,
};
use object_store::client::HttpError;
use object_store::{BackoffConfig, Certificate, ClientOptions, RetryConfig};
use regex_lite::Regex;
use tokio::runtime::{self, Runtime};
use tokio::time::timeout;

use super::config::Config;

const MAX_RETRIES: usize = 8;
const MAX_IDLE_CLIENTS: usize = 64;
const MAX_IDLE_TIME: Duration = Duration::from_secs(300);
const CANCELLATION_CHECK: Duration = Duration::from_millis(50);

/// The longest unused first.
static IDLE: Mutex<Vec<Client>> = Mutex::new(Vec::new());

struct Client {
    config: Config,
    store: AmazonS3,
    runtime: Runtime,
    last_used: Instant,
}

/// Does `work`, unless `task` is cancelled first. An error holds no secret.
pub fn run<T>(
    config: &Config,
    task: Option<&Task>,
    work: impl AsyncFnOnce(&AmazonS3) -> Result<T>,
) -> Result<T> {
    let attempt = || {
        let mut client = take_idle(config).map_or_else(|| connect(config, task), Ok)?;
        // A client that fails is dropped, which ends the requests that it still has under way.
        let result = block_on(&client.runtime, task, work(&client.store))?;
        client.last_used = Instant::now();
        let mut idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner);
        idle.push(client);
        Ok(result)
    };
    attempt().map_err(|error| without_secrets(&error, config))
}

/// Repeats a listing whose answer broke off, which is the one failure that the client does not retry.
pub async fn listing<T, F>(list: impl Fn() -> F) -> object_store::Result<T>
where
    F: Future<Output = object_store::Result<T>>,
{
    for _ in 0..MAX_RETRIES {
        match list().await {
            // After the client's own retries, the cause lies deeper.
            Err(object_store::Error::Generic { source, .. })
                if source.source().is_some_and(|it| it.is::<HttpError>()) => {}
            result => return result,
        }
    }
    list().await
}

fn take_idle(config: &Config) -> Option<Client> {
    let mut idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner);
    let position = idle.iter().rposition(|it| it.config == *config);
    let client = position.map(|position| idle.remove(position));
    let stale = idle.partition_point(|it| it.last_used.elapsed() > MAX_IDLE_TIME);
    let surplus = idle.len().saturating_sub(MAX_IDLE_CLIENTS);
    let evicted: Vec<_> = idle.drain(..stale.max(surplus)).collect();
    // A runtime may wait for a name lookup as it ends.
    drop(idle);
    drop(evicted);
    client
}

fn block_on<T>(
    runtime: &Runtime,
    task: Option<&Task>,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    runtime.block_on(async {
        let mut work = pin!(work);
        loop {
            task.map_or(Ok(()), Task::check_cancelled)?;
            if let Ok(result) = timeout(CANCELLATION_CHECK, &mut work).await {
                return result;
            }
        }
    })
}

fn connect(config: &Config, task: Option<&Task>) -> Result<Client> {
    #[allow(deprecated, reason = "the other provider is a large build of C")]
    let provider = rustls::crypto::ring::default_provider();
    // It fails if it has been done.
    _ = provider.install_default();
    let runtime = runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;

    let mut options = ClientOptions::new()
        .with_timeout(Duration::from_secs(200))
        .with_pool_idle_timeout(Duration::from_secs(15))
        .with_pool_max_idle_per_host(super::REQUESTS_AT_ONCE);
    if let Some(path) = &config.ca_bundle {
        let bundle = fs::read(path).context("cannot read the file of `AWS_CA_BUNDLE`")?;
        for certificate in Certificate::from_pem_bundle(&bundle)? {
            options = options.with_root_certificate(certificate);
        }
    }
    let mut builder = AmazonS3Builder::new().with_retry(RetryConfig {
        backoff: BackoffConfig {
            max_backoff: Duration::from_secs(5),
            ..BackoffConfig::default()
        },
        max_retries: MAX_RETRIES,
        retry_timeout: Duration::from_secs(60),
    });
    for (key, value) in &config.values {
        match key {
            Key::Client(key) => options = options.with_config(*key, value),
            _ => builder = builder.with_config(*key, value),
        }
    }
    if let (None, Some(bucket)) = (config.get(Key::Region), config.get(Key::Bucket)) {
        let asking = async { Ok(resolve_bucket_region(bucket, &options).await?) };
        let region = block_on(&runtime, task, asking)
            .context("cannot find the bucket's region: set `fs.s3a.endpoint.region`")?;
        builder = builder.with_region(region);
    }
    Ok(Client {
        config: config.clone(),
        store: builder.with_client_options(options).build()?,
        runtime,
        last_used: Instant::now(),
    })
}

/// A server that refuses a signature sends the request back, with its token and key id.
fn without_secrets(error: &Error, config: &Config) -> Error {
    static DETAILS: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?s)<.*?<Code>([^<]*)</Code>(?:\s*<Message>([^<]*))?.*";
        Regex::new(pattern).expect("the pattern is a constant")
    });
    // Many of these errors already show their cause.
    let mut text = String::new();
    for cause in error.chain().map(ToString::to_string) {
        if !text.contains(&cause) {
            text += if text.is_empty() { "" } else { ": " };
            text += &cause;
        }
    }
    let mut text = DETAILS.replace(&text, "$1: $2").into_owned();
    for (key, value) in &config.values {
        let name = key.as_ref();
        if ["access_key", "session_token", "customer_key", "proxy"]
            .iter()
            .any(|it| name.contains(it))
        {
            text = text.replace(value, "(hidden)");
        }
    }
    anyhow!(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_keeps_the_servers_reason_and_no_secret() {
        let config = Config {
            values: vec![(Key::AccessKeyId, "KEYID".to_owned())],
            ca_bundle: None,
            has_conditional_writes: true,
        };
        let answer = "403: <?xml?>\n<Error><Code>Denied</Code><Message>not KEYID</Message>\
            <CanonicalRequest>x-amz-security-token:TOKEN</CanonicalRequest></Error>";
        let error = without_secrets(&anyhow!(answer).context("cannot list"), &config);
        assert_eq!(
            format!("{error:?}").lines().next(),
            Some("cannot list: 403: Denied: not (hidden)")
        );
    }
}
