//! Who signs the requests: Hadoop's chain of credential providers.

use ferrule_sdk::{Context, Result, bail, ensure};
use object_store::aws::AmazonS3ConfigKey as Key;

use super::config::{Environment, own_region};
use super::settings::{BucketSettings, KEY_STORE, Origin};

#[derive(Clone, Copy, PartialEq)]
enum Provider {
    Anonymous,
    KeysWithToken,
    Keys,
    Environment,
    WebIdentity,
    Profile,
    Container,
    Instance,
    /// It is refused only if no provider before it has credentials.
    Unsupported,
}

use Provider as P;

/// What Hadoop's own default names.
const HADOOPS_CHAIN: [Provider; 5] = [
    P::KeysWithToken,
    P::Keys,
    P::Environment,
    P::Container,
    P::Instance,
];
const AWS_CHAIN: [Provider; 5] = [
    P::Environment,
    P::WebIdentity,
    P::Profile,
    P::Container,
    P::Instance,
];

/// Credentials, or the way to them, all from one origin.
pub struct Identity {
    pub is_servers: bool,
    pub config: Vec<(Key, String)>,
}

impl Identity {
    pub fn find(settings: &BucketSettings, environment: Environment) -> Result<Self> {
        for provider in chain(settings)? {
            let identity = match provider {
                P::Anonymous => Some(Self {
                    is_servers: false,
                    config: vec![(Key::SkipSignature, "true".to_owned())],
                }),
                P::KeysWithToken | P::Keys => keys(settings, provider == P::KeysWithToken)?,
                P::Unsupported => bail!(
                    "`fs.s3a.aws.credentials.provider` names a class that is not supported: use \
                     keys, the environment, web identity or the role of the container or instance"
                ),
                _ => ambient(provider, environment)?.map(|config| Self {
                    is_servers: true,
                    config,
                }),
            };
            if let Some(identity) = identity {
                return Ok(identity);
            }
        }
        bail!(
            "there are no credentials for S3: set `fs.s3a.access.key` and `fs.s3a.secret.key`, or \
             check `fs.s3a.aws.credentials.provider`"
        )
    }
}

fn chain(settings: &BucketSettings) -> Result<Vec<Provider>> {
    let classes = settings.text("aws.credentials.provider")?.unwrap_or("");
    let mut chain = Vec::new();
    for class in classes
        .split(',')
        .map(str::trim)
        .filter(|it| !it.is_empty())
    {
        let packages = [
            "org.apache.hadoop.fs.s3a.",
            "com.amazonaws.auth.",
            "software.amazon.awssdk.auth.",
        ];
        let is_stock = packages.iter().any(|it| class.starts_with(it));
        chain.extend_from_slice(match class.rsplit('.').next().filter(|_| is_stock) {
            Some("AnonymousAWSCredentialsProvider" | "AnonymousCredentialsProvider") => {
                &[P::Anonymous]
            }
            Some("TemporaryAWSCredentialsProvider") => &[P::KeysWithToken],
            Some("SimpleAWSCredentialsProvider") => &[P::Keys],
            Some("EnvironmentVariableCredentialsProvider") => &[P::Environment],
            Some(
                "WebIdentityTokenCredentialsProvider" | "WebIdentityTokenFileCredentialsProvider",
            ) => &[P::WebIdentity],
            Some("ContainerCredentialsProvider") => &[P::Container],
            Some("InstanceProfileCredentialsProvider") => &[P::Instance],
            Some("IAMInstanceCredentialsProvider" | "EC2ContainerCredentialsProviderWrapper") => {
                &[P::Container, P::Instance]
            }
            Some("DefaultAWSCredentialsProviderChain" | "DefaultCredentialsProvider") => &AWS_CHAIN,
            _ => &[P::Unsupported],
        });
    }
    if chain.is_empty() || chain == HADOOPS_CHAIN {
        chain = [&[P::KeysWithToken, P::Keys][..], &AWS_CHAIN].concat();
    }
    Ok(chain)
}

fn keys(settings: &BucketSettings, with_token: bool) -> Result<Option<Identity>> {
    let (id, secret) = (settings.find("access.key")?, settings.find("secret.key")?);
    let token = settings.find("session.token")?.filter(|_| with_token);
    let is_querys = |it: Option<(Origin, &str)>| it.is_some_and(|it| it.0 == Origin::Query);
    let origin = match [id, secret, token].into_iter().any(is_querys) {
        true => Origin::Query,
        false => Origin::Server,
    };
    // Hadoop would look there first, and may find other keys.
    for store in [KEY_STORE, "security.credential.provider.path"] {
        ensure!(
            origin == Origin::Query || settings.text(store)?.is_none(),
            "key stores (`*.security.credential.provider.path`) are not supported: give the keys \
             as options, or set that option to an empty value"
        );
    }
    let [id, secret, token] =
        [id, secret, token].map(|it| it.filter(|it| it.0 == origin).map(|it| it.1.to_owned()));
    if origin == Origin::Server && id.is_none() && secret.is_none() {
        return Ok(None);
    }
    let (id, secret) = id.zip(secret).context(
        "`fs.s3a.access.key` and `fs.s3a.secret.key` must be given together, and with any \
         `fs.s3a.session.token`: either all by the application, or all by the session and options",
    )?;
    if with_token && token.is_none() {
        return Ok(None);
    }
    let mut config = vec![(Key::AccessKeyId, id), (Key::SecretAccessKey, secret)];
    config.extend(token.map(|token| (Key::Token, token)));
    let is_servers = origin == Origin::Server;
    Ok(Some(Identity { is_servers, config }))
}

/// Credentials of the process, which each executor finds for itself.
fn ambient(provider: Provider, environment: Environment) -> Result<Option<Vec<(Key, String)>>> {
    let variable = |key: Key| Some((key, environment(&key.as_ref().to_uppercase())?));
    let all = |keys: &[Key]| Option::<Vec<_>>::from_iter(keys.iter().copied().map(variable));
    Ok(match provider {
        P::Environment => all(&[Key::AccessKeyId, Key::SecretAccessKey])
            .map(|keys| keys.into_iter().chain(variable(Key::Token)).collect()),
        P::WebIdentity => all(&[Key::WebIdentityTokenFile, Key::RoleArn]).map(|mut config| {
            // Left alone, the client would build this from a region that the query may have set.
            let endpoint =
                environment("AWS_ENDPOINT_URL_STS").unwrap_or_else(|| {
                    match own_region(environment) {
                        Some(it) if it.starts_with("cn-") => {
                            format!("https://sts.{it}.amazonaws.com.cn")
                        }
                        Some(region) => format!("https://sts.{region}.amazonaws.com"),
                        None => "https://sts.amazonaws.com".to_owned(),
                    }
                });
            config.push((Key::StsEndpoint, endpoint));
            config.extend(variable(Key::RoleSessionName));
            config
        }),
        P::Profile if environment("AWS_PROFILE").is_some() => bail!(
            "`AWS_PROFILE` is not supported: put its keys in the environment, as \
             `aws configure export-credentials --format env` does"
        ),
        P::Container => match variable(Key::ContainerCredentialsRelativeUri) {
            Some(uri) => Some(vec![uri]),
            None if variable(Key::ContainerCredentialsFullUri).is_some() => {
                let keys = [
                    Key::ContainerCredentialsFullUri,
                    Key::ContainerAuthorizationTokenFile,
                ];
                Some(all(&keys).context(
                    "`AWS_CONTAINER_CREDENTIALS_FULL_URI` is supported only with \
                     `AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE`",
                )?)
            }
            None => None,
        },
        P::Instance => {
            let disabled = environment("AWS_EC2_METADATA_DISABLED");
            let endpoint = environment("AWS_EC2_METADATA_SERVICE_ENDPOINT");
            let endpoint =
                endpoint.map(|it| (Key::MetadataEndpoint, it.trim_end_matches('/').into()));
            (!disabled.is_some_and(|it| it.eq_ignore_ascii_case("true")))
                .then(|| endpoint.into_iter().collect())
        }
        _ => None,
    })
}
