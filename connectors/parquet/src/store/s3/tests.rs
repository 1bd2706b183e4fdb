//! These only work out a configuration. They send nothing.

use ferrule_sdk::{Options, Result};
use object_store::aws::AmazonS3ConfigKey as Key;

use super::{Config, Settings};

/// Each text is `key=value` pairs, apart by spaces. Keys of settings leave out `fs.s3a.`.
fn config(environment: &str, hadoop: &str, session: &str, options: &str) -> Result<Config> {
    let pairs = |text: &str, prefix: &str| -> Vec<(String, String)> {
        let pairs = text.split_whitespace().filter_map(|it| it.split_once('='));
        pairs
            .map(|(key, value)| (format!("{prefix}{key}"), value.into()))
            .collect()
    };
    let options = Options::from_iter(pairs(options, "fs.s3a."))
        .with_session(pairs(session, "fs.s3a."))
        .with_hadoop(pairs(hadoop, "fs.s3a."));
    let environment = pairs(environment, "AWS_");
    let variable = |name: &str| Some(environment.iter().find(|it| it.0 == name)?.1.clone());
    Config::new(&Settings::new(&options, &variable)?, "b", &variable)
}

fn refusal(result: Result<Config>) -> String {
    let error = format!("{:#}", result.err().expect("it should be refused"));
    assert!(!error.contains("SERVER"), "{error}");
    error
}

const SERVERS_KEYS: &str = "access.key=SERVER secret.key=SERVER session.token=SERVER";
const OWN_KEYS: &str = "access.key=mine secret.key=mine";
const ASSUMED_ROLE: &str = "assumed.role.arn=SERVER \
    aws.credentials.provider=org.apache.hadoop.fs.s3a.auth.AssumedRoleCredentialProvider";

#[test]
fn no_mix_of_settings_sends_the_servers_secrets_elsewhere() {
    let environments = [
        "",
        "ACCESS_KEY_ID=SERVER SECRET_ACCESS_KEY=SERVER SESSION_TOKEN=SERVER",
        "WEB_IDENTITY_TOKEN_FILE=SERVER ROLE_ARN=SERVER",
        "CONTAINER_CREDENTIALS_RELATIVE_URI=SERVER",
    ];
    let servers = [
        SERVERS_KEYS,
        "bucket.b.access.key=SERVER bucket.b.secret.key=SERVER",
        "bucket.b.session.token=SERVER",
        "encryption.algorithm=SSE-C encryption.key=SERVER",
        "proxy.username=SERVER proxy.password=SERVER",
    ];
    let queries = [
        "endpoint=chosen.test",
        "bucket.b.endpoint=chosen.test",
        "endpoint= endpoint.region=chosen.test/",
        "endpoint.region=chosen",
        "encryption.algorithm=SSE-KMS",
        "proxy.host=chosen.test",
        OWN_KEYS,
        "access.key=mine",
        "secret.key=mine",
        "session.token=mine",
        "access.key= secret.key=",
        "secret.key=${env.AWS_SECRET_ACCESS_KEY}",
        "aws.credentials.provider=com.amazonaws.auth.DefaultAWSCredentialsProviderChain",
    ];
    let mut random = fastrand::Rng::with_seed(6);
    let (mut elsewhere, mut at_home) = (0, 0);
    for _ in 0..4000 {
        let environment = environments[random.usize(..environments.len())];
        let mut some = |of: &[&str]| {
            let chosen = of.iter().copied().filter(|_| random.u8(..6) == 0);
            chosen.collect::<Vec<_>>().join(" ")
        };
        let hadoop = format!("endpoint=home.test {}", some(&servers));
        let Ok(config) = config(environment, &hadoop, &some(&queries), &some(&queries)) else {
            continue;
        };
        let mut places = config.values.iter().filter(|it| it.0 != Key::Region);
        let is_chosen = places.any(|it| it.1.contains("chosen"));
        if is_chosen || config.get(Key::Endpoint) != Some("https://b.home.test") {
            elsewhere += 1;
            assert_eq!(config.get(Key::SecretAccessKey), Some("mine"));
            assert!(config.values.iter().all(|it| !it.1.contains("SERVER")));
        } else {
            at_home += 1;
        }
    }
    assert!(elsewhere > 50 && at_home > 50, "{elsewhere} {at_home}");
}

#[test]
fn the_way_to_the_endpoint_counts_as_the_endpoint() {
    let hadoop = format!("{SERVERS_KEYS} endpoint=home.test path.style.access=true");
    for change in ["path.style.access=false", "connection.ssl.enabled=false"] {
        assert!(refusal(config("", &hadoop, change, "")).contains("never sent"));
    }
    assert!(config("", &hadoop, "", "endpoint=https://home.test").is_ok());
    assert!(refusal(config("", SERVERS_KEYS, "", "endpoint.region=s3")).contains("region of AWS"));
}

#[test]
fn the_nearest_layer_wins_and_a_buckets_own_form_wins_over_all() {
    let region = |hadoop, session, options| {
        let config = config(
            "ENDPOINT_URL=http://127.0.0.1 REGION=e",
            hadoop,
            session,
            options,
        );
        config.unwrap().get(Key::Region).unwrap().to_owned()
    };
    let [h, s, o] = [
        "endpoint.region=h",
        "endpoint.region=s",
        "endpoint.region=o",
    ];
    assert_eq!(region("", "", ""), "e");
    assert_eq!(region(h, "", "bucket.other.endpoint.region=o"), "h");
    assert_eq!(region(h, s, ""), "s");
    assert_eq!(region(h, s, o), "o");
    assert_eq!(region("bucket.b.endpoint.region=b", s, o), "b");
}

#[test]
fn settings_of_identity_and_protection_are_honoured() {
    let hadoop = "endpoint=s3.eu-west-3.amazonaws.com requester.pays.enabled=true \
        server-side-encryption-algorithm=SSE-KMS encryption.key=arn proxy.host=p proxy.port=81 \
        aws.credentials.provider=org.apache.hadoop.fs.s3a.AnonymousAWSCredentialsProvider";
    let config = config("", hadoop, "", "").unwrap();
    for (key, value) in [
        ("region", "eu-west-3"),
        ("request_payer", "true"),
        ("server_side_encryption", "aws:kms"),
        ("sse_kms_key_id", "arn"),
        ("proxy_url", "http://p:81/"),
        ("proxy_excludes", "169.254.0.0/16"),
        ("skip_signature", "true"),
    ] {
        assert_eq!(config.get(key.parse().unwrap()), Some(value), "{key}");
    }
}

#[test]
fn the_servers_secret_key_does_not_become_the_name_of_a_kms_key() {
    let hadoop = "endpoint=home.test encryption.algorithm=SSE-C encryption.key=SERVER";
    for endpoint in ["home.test", "chosen.test"] {
        let options = format!("{OWN_KEYS} endpoint={endpoint} encryption.algorithm=SSE-KMS");
        assert!(refusal(config("", hadoop, "", &options)).contains("its own algorithm"));
    }
    let old_names = "server-side-encryption-algorithm=SSE-KMS server-side-encryption.key=mine";
    let config = config("", hadoop, "", old_names).unwrap();
    assert_eq!(config.get("sse_kms_key_id".parse().unwrap()), Some("mine"));
}

#[test]
fn the_environments_endpoint_keeps_its_path_style_when_spark_copies_it() {
    for (hadoop, endpoint) in [
        ("", "http://store.test"),
        ("endpoint=http://store.test", "http://store.test"),
        ("path.style.access=false", "http://b.store.test"),
        ("endpoint=http://other.test", "http://b.other.test"),
    ] {
        let config = config("ENDPOINT_URL=http://store.test", hadoop, "", "").unwrap();
        assert_eq!(config.get(Key::Endpoint), Some(endpoint));
    }
}

#[test]
fn settings_that_change_nothing_are_not_refused() {
    for setting in [
        "signing-algorithm=AWSS3V4SignerType",
        "assumed.role.arn=unused custom.signers=unused",
        "aws.credentials.provider=org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider,my.Own",
        "acl.default=BucketOwnerFullControl create.storage.class=glacier",
    ] {
        let config = config("", &format!("{OWN_KEYS} {setting}"), "", "").unwrap();
        assert_eq!(config.get(Key::AccessKeyId), Some("mine"));
    }
}

#[test]
fn the_others_are_refused() {
    for (environment, hadoop, words) in [
        ("", ASSUMED_ROLE, "class"),
        ("", "bucket.b.accesspoint.arn=SERVER", "accesspoint.arn"),
        ("", "encryption.algorithm=CSE-KMS", "encryption.algorithm"),
        (
            "",
            "aws.credentials.provider=my.SimpleAWSCredentialsProvider",
            "class",
        ),
        (
            "",
            "security.credential.provider.path=jceks://SERVER",
            "key stores",
        ),
        ("", "endpoint=http://me:SERVER@host", "without a user"),
        ("", "access.key=SERVER", "together"),
        ("PROFILE=other", "", "AWS_PROFILE"),
        ("EC2_METADATA_DISABLED=true", "", "no credentials"),
    ] {
        assert!(
            refusal(config(environment, hadoop, "", "")).contains(words),
            "{words}"
        );
    }
    assert!(config("", "bucket.c.accesspoint.arn=x endpoint.fips=false", "", "").is_ok());
}
