//! Turns settings and the environment into the configuration of a client.
//!
//! The rule kept here: if the query changes where requests go, they carry no secret of the server.

use std::sync::LazyLock;

use ferrule_sdk::{Context, Result, anyhow, bail, ensure};
use object_store::ClientConfigKey;
use object_store::aws::AmazonS3ConfigKey as Key;
use regex_lite::Regex;
use reqwest::Url;

use super::identity::Identity;
use super::settings::{BucketSettings, Origin, Settings};

/// Gives the value of an environment variable.
pub type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

const AWS_REGION: &str = r"[a-z]{2,4}(?:-[a-z]+)+-\d+";

/// All that tells one client from another. It holds secrets, so it is not `Debug`.
#[derive(Clone, PartialEq)]
pub struct Config {
    pub values: Vec<(Key, String)>,
    /// A file of more certificates to trust.
    pub ca_bundle: Option<String>,
    pub has_conditional_writes: bool,
}

impl Config {
    pub fn new(settings: &Settings, bucket: &str, environment: Environment) -> Result<Self> {
        let settings = settings.of(bucket);
        settings.refuse_unsupported()?;
        ensure!(
            !environment("AWS_USE_FIPS_ENDPOINT").is_some_and(|it| it.eq_ignore_ascii_case("true")),
            "`AWS_USE_FIPS_ENDPOINT` is not supported: unset it, and name the FIPS endpoint"
        );
        let endpoint = endpoint(&settings, bucket, environment)?;
        let proxy = proxy(&settings)?;
        let identity = Identity::find(&settings, environment)?;
        let (encryption, has_servers_key) = encryption(&settings)?;

        let server = settings.of_server();
        ensure!(
            !(identity.is_servers || has_servers_key)
                || endpoint == self::endpoint(&server, bucket, environment)?,
            "the session or the options choose an S3 endpoint, and the server's credentials and \
             encryption key are never sent to such a one: give your own `fs.s3a.access.key` and \
             `fs.s3a.secret.key` there too, with an `fs.s3a.aws.credentials.provider` that takes \
             them, or set the endpoint in the application"
        );
        // The requests for credentials would go through it too.
        ensure!(
            proxy == self::proxy(&server)?,
            "only the application's Hadoop configuration may set `fs.s3a.proxy.*`"
        );

        let mut values = vec![(Key::Bucket, bucket.to_owned())];
        let region = region(&settings, endpoint.as_ref(), environment)?;
        values.extend(region.map(|region| (Key::Region, region)));
        values.extend(identity.config);
        values.extend(encryption);
        if let Some(url) = proxy {
            values.push((Key::Client(ClientConfigKey::ProxyUrl), url.into()));
            // Roles are served on link-local addresses, where a proxy would find its own.
            let link_local = "169.254.0.0/16".to_owned();
            values.push((Key::Client(ClientConfigKey::ProxyExcludes), link_local));
        }
        let is_http = endpoint
            .as_ref()
            .is_some_and(|it| it.url.scheme() == "http");
        let is_virtual = match &endpoint {
            Some(endpoint) => endpoint.has_bucket,
            None => fits_a_host(bucket) && !settings.flag("path.style.access", false)?,
        };
        let flags = [
            (Key::Client(ClientConfigKey::AllowHttp), is_http),
            (Key::VirtualHostedStyleRequest, is_virtual),
            (
                Key::RequestPayer,
                settings.flag("requester.pays.enabled", false)?,
            ),
            (
                Key::DisableBulkDelete,
                !settings.flag("multiobjectdelete.enable", true)?,
            ),
        ];
        values.extend(flags.map(|(key, flag)| (key, flag.to_string())));
        values.extend(
            endpoint.map(|it| (Key::Endpoint, it.url.as_str().trim_end_matches('/').into())),
        );
        Ok(Self {
            values,
            ca_bundle: environment("AWS_CA_BUNDLE"),
            has_conditional_writes: settings.flag("create.conditional.enabled", true)?,
        })
    }

    pub fn get(&self, key: Key) -> Option<&str> {
        let mut values = self.values.iter();
        values.find_map(|(it, value)| (*it == key).then_some(value.as_str()))
    }
}

#[derive(PartialEq)]
struct Endpoint {
    url: Url,
    /// Whether the bucket is in the host's name, rather than in the path.
    has_bucket: bool,
}

/// `None` for AWS, where the region decides.
fn endpoint(
    settings: &BucketSettings,
    bucket: &str,
    environment: Environment,
) -> Result<Option<Endpoint>> {
    let (text, is_path_style) = match settings.text("endpoint")? {
        Some("s3.amazonaws.com" | "https://s3.amazonaws.com") => return Ok(None),
        Some(text) => (text.to_owned(), settings.flag("path.style.access", false)?),
        None => {
            match environment("AWS_ENDPOINT_URL_S3").or_else(|| environment("AWS_ENDPOINT_URL")) {
                Some(text) => (text, settings.flag("path.style.access", true)?),
                None => return Ok(None),
            }
        }
    };
    let text = match text.contains("://") {
        true => text,
        false if settings.flag("connection.ssl.enabled", true)? => format!("https://{text}"),
        false => format!("http://{text}"),
    };
    let is_plain = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && !url.authority().contains('@')
            && url.query().or(url.fragment()).is_none()
    };
    let mut url = (Url::parse(&text).ok().filter(is_plain))
        .context("the S3 endpoint must be a host or an HTTP(S) URL, without a user or a query")?;
    let domain = url.domain().filter(|it| *it != "localhost");
    let host = domain.filter(|_| !is_path_style && fits_a_host(bucket));
    let host = host.map(|domain| format!("{bucket}.{domain}"));
    if host.is_some() {
        url.set_host(host.as_deref())?;
    }
    let has_bucket = host.is_some();
    Ok(Some(Endpoint { url, has_bucket }))
}

fn fits_a_host(bucket: &str) -> bool {
    (bucket.bytes()).all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

/// `None` if AWS must be asked.
fn region(
    settings: &BucketSettings,
    endpoint: Option<&Endpoint>,
    environment: Environment,
) -> Result<Option<String>> {
    static WHOLE: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("^{AWS_REGION}$")));
    static IN_HOST: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&format!(
            r"s3[.-](?:\w+\.)?({AWS_REGION})\.(?:vpce\.)?amazonaws\.com"
        ))
    });

    let given = settings.text("endpoint.region")?.map(str::to_owned);
    let Some(endpoint) = endpoint else {
        // It becomes part of a host name.
        let region = given.or_else(|| own_region(environment));
        ensure!(
            region.as_ref().is_none_or(|it| WHOLE.is_match(it)),
            "without an endpoint, `fs.s3a.endpoint.region` or `AWS_REGION` must be a region of AWS, \
             such as `eu-west-1`"
        );
        return Ok(region);
    };
    let in_host = || Some(IN_HOST.captures(endpoint.url.host_str()?)?[1].to_owned());
    let region = (given.or_else(in_host))
        .or_else(|| own_region(environment))
        .unwrap_or_else(|| "us-east-1".to_owned());
    ensure!(
        (region.chars()).all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c)),
        "the S3 region may have only letters, digits, `.`, `-` and `_`"
    );
    Ok(Some(region))
}

pub fn own_region(environment: Environment) -> Option<String> {
    environment("AWS_REGION").or_else(|| environment("AWS_DEFAULT_REGION"))
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is a constant")
}

fn proxy(settings: &BucketSettings) -> Result<Option<Url>> {
    let Some(host) = settings.text("proxy.host")? else {
        return Ok(None);
    };
    let is_secure = settings.flag("proxy.ssl.enabled", false)?;
    let scheme = if is_secure { "https" } else { "http" };
    let port = settings.text("proxy.port")?.unwrap_or("");
    let invalid = || anyhow!("`fs.s3a.proxy.host` or `fs.s3a.proxy.port` is not valid");
    let mut url = Url::parse(&format!("{scheme}://{host}:{port}")).map_err(|_| invalid())?;
    let escaped =
        |name| Ok::<_, ferrule_sdk::Error>(settings.text(name)?.map(|it| it.replace('%', "%25")));
    let (user, password) = (escaped("proxy.username")?, escaped("proxy.password")?);
    (url.set_username(&user.unwrap_or_default()))
        .and_then(|()| url.set_password(password.as_deref()))
        .map_err(|()| invalid())?;
    Ok(Some(url))
}

/// Also tells whether requests would carry a secret key of the server's.
fn encryption(settings: &BucketSettings) -> Result<(Vec<(Key, String)>, bool)> {
    const ALGORITHM: &[&str] = &["encryption.algorithm", "server-side-encryption-algorithm"];
    let algorithm = |settings: &BucketSettings| -> Result<_> {
        Ok(settings.find_any(ALGORITHM)?.map(|it| it.1.to_uppercase()))
    };
    let key = settings.find_any(&["encryption.key", "server-side-encryption.key"])?;
    let (kind, key_name) = match algorithm(settings)?.as_deref() {
        None => return Ok((Vec::new(), false)),
        Some("AES256") => ("AES256", None),
        Some("SSE-KMS") => ("aws:kms", Some("sse_kms_key_id")),
        Some("DSSE-KMS") => ("aws:kms:dsse", Some("sse_kms_key_id")),
        Some("SSE-C") => ("sse-c", Some("sse_customer_key_base64")),
        Some(_) => {
            bail!("`fs.s3a.encryption.algorithm` must be AES256, SSE-KMS, DSSE-KMS or SSE-C")
        }
    };
    let is_servers = key.is_some_and(|it| it.0 == Origin::Server);
    // A secret key would otherwise be sent as the name of a KMS key, which errors show.
    ensure!(
        !is_servers || algorithm(settings)? == algorithm(&settings.of_server())?,
        "the application's `fs.s3a.encryption.key` goes only with its own algorithm: give your own \
         key too, or an empty one"
    );
    let mut values = vec![("server_side_encryption".parse()?, kind.to_owned())];
    if let Some((_, key)) = key {
        let name = key_name.context("`fs.s3a.encryption.key` cannot go with AES256")?;
        values.push((name.parse()?, key.to_owned()));
    }
    Ok((values, kind == "sse-c" && is_servers))
}
