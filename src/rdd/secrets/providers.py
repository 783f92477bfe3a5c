"""The shapes of providers' tokens. They decide what blocks: a token of any other shape is hidden too."""

import re

# Every shape below has a stretch that is this long, holds its prefix, and has no space nor any of these.
SHORTEST_TOKEN, IN_NO_TOKEN = 20, b"\"'`()[]{}<>,;"

_GITLAB_TYPES = ("pat", "oas", "dt", "rt", "rtr", "cbt", "ptt", "ft", "imt", "agent", "wt", "soat", "ffct")
_SLACK = ("xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxc-", "xoxe-", "xapp-")
_SLACK_HOOKS = tuple(f"hooks.slack.com/{name}/" for name in ("services", "workflows", "triggers"))
_DOPPLER = ("dp.ct.", "dp.pt.", "dp.st.", "dp.sa.", "dp.said.", "dp.scim.", "dp.audit.")
# What it is, the prefixes that it starts with, and the rest of its shape.
BY_PREFIX = (
    ("a GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"[A-Za-z0-9]{30,}+"),
    ("a GitHub token", ("ghs_",), r"\d{1,12}_eyJ[\w-]{8,}+\.[\w-]++\.[\w-]++"),
    ("a GitHub token", ("github_pat_",), r"\w{40,}+"),
    (
        "a GitLab token",
        tuple(f"gl{name}-" for name in _GITLAB_TYPES),
        r"[\w-]{20,}+(?:\.\d\d\.[a-z0-9]{9})?",
    ),
    ("an AWS access key", ("AKIA", "ASIA", "ABIA"), r"[A-Z0-9]{16}\b"),
    ("a Google key", ("AIza", "GOCSPX-", "ya29."), r"[\w-]{28,}+"),
    ("a Slack token", _SLACK, r"\d[\w-]{18,}+"),
    ("a Slack webhook", _SLACK_HOOKS, r"[TE][\w/]{30,}+"),
    (
        "a Discord webhook",
        ("discord.com/api/webhooks/", "discordapp.com/api/webhooks/"),
        r"\d{15,22}/[\w-]{50,}+",
    ),
    ("a Stripe key", ("sk_live_", "rk_live_", "whsec_"), r"[A-Za-z0-9]{20,}+"),
    ("a model provider's key", ("sk-ant-", "sk-proj-", "sk-svcacct-", "sk-admin-", "sk-or-"), r"[\w-]{20,}+"),
    ("a model provider's key", ("sk-", "gsk_", "hf_", "xai-", "pplx-", "r8_"), r"[A-Za-z0-9]{32,}+"),
    ("a package registry token", ("npm_", "rubygems_"), r"[A-Za-z0-9]{36,}+"),
    ("a package registry token", ("pypi-AgE", "dckr_pat_"), r"[\w-]{24,}+"),
    ("a package registry token", ("packagist_ort_", "packagist_out_", "packagist_uut_"), r"[0-9a-f]{68}"),
    ("a SendGrid key", ("SG.",), r"[\w-]{22}\.[\w-]{43}"),
    ("a Doppler token", _DOPPLER, r"(?:[a-z0-9_-]{2,35}\.)?[A-Za-z0-9]{40,}+"),
    ("a Sentry token", ("sntryu_",), r"[0-9a-f]{64}"),
    ("a Grafana token", ("glsa_",), r"[A-Za-z0-9]{32}_[0-9A-Fa-f]{8}"),
    ("a service token", ("shpat_", "shpss_", "dop_v1_", "lin_api_", "hvs."), r"[A-Za-z0-9][\w-]{30,}+"),
    ("a 1Password token", ("ops_eyJ",), r"[\w+/-]{100,}+"),
    ("an Airtable token", ("pat",), r"[A-Za-z0-9]{14}\.[0-9a-f]{64}"),
    ("an Alibaba Cloud key", ("LTAI",), r"[A-Za-z0-9]{20}\b"),
    ("an Apify token", ("apify_api_",), r"[A-Za-z0-9]{36}"),
    ("an Artifactory token", ("AKCp", "cmVmdGtu"), r"[A-Za-z0-9]{56,70}+\b"),
    ("an Atlassian token", ("ATATT3", "ATCTT3"), r"[\w=-]{100,}+"),
    ("an AWS Bedrock key", ("ABSK", "bedrock-api-key-"), r"[A-Za-z0-9+/]{100,}+"),
    ("a Bitbucket password", ("ATBB",), r"[A-Za-z0-9]{32}\b"),
    ("a Brevo key", ("xkeysib-", "xsmtpsib-"), r"[0-9a-f]{64}-[A-Za-z0-9]{16}"),
    ("a Buildkite token", ("bkua_",), r"[a-z0-9]{40,}+"),
    ("a CircleCI token", ("CCIPAT_", "CCIPRJ_"), r"[A-Za-z0-9]{22}_[0-9a-f]{40}"),
    ("a Cloudflare token", ("cfut_", "cfat_"), r"[A-Za-z0-9]{48}"),
    ("a Contentful token", ("CFPAT-",), r"[\w-]{43}"),
    ("a Databricks token", ("dapi",), r"[0-9a-f]{32}(?:-\d)?\b"),
    ("a DigitalOcean token", ("doo_v1_", "dor_v1_"), r"[0-9a-f]{64}"),
    ("a Dropbox token", ("sl.",), r"(?:u\.)?[\w-]{130,}+"),
    ("a Dynatrace token", ("dt0c01.",), r"[A-Za-z0-9]{24}\.[A-Za-z0-9]{64}"),
    ("a Figma token", ("figd_",), r"[\w-]{40,}+"),
    ("a Fly.io token", ("fo1_",), r"[\w-]{43}"),
    ("a Fly.io token", ("fm2_",), r"[A-Za-z0-9+/]{100,}+"),
    ("a GitLab token", ("GR1348941",), r"[\w-]{20}"),
    ("a Grafana token", ("glc_",), r"[A-Za-z0-9+/]{32,}+"),
    ("a Heroku key", ("HRKU-",), r"[\w-]{36,}+"),
    ("a HubSpot token", ("pat-na1-", "pat-eu1-"), r"[0-9a-f-]{36}"),
    ("a LangSmith key", ("lsv2_pt_", "lsv2_sk_"), r"[0-9a-f]{32}_[0-9a-f]{10}"),
    ("a Mailgun key", ("key-",), r"(?<![_-]key-)[0-9a-f]{32}\b"),
    ("a Mapbox token", ("sk.eyJ",), r"[\w-]{40,400}+\.[\w-]{20,}+"),
    ("a Meta token", ("EAAM", "EAAC"), r"(?<![+/]....)[A-Za-z0-9]{100,400}+(?![+/=\w])"),
    ("a Netlify token", ("nfp_",), r"[A-Za-z0-9]{36}"),
    ("a New Relic key", ("NRAK-",), r"[A-Z0-9]{27}"),
    ("a Notion token", ("ntn_", "secret_"), r"(?=[A-Za-z]{0,42}+\d)[A-Za-z0-9]{43,50}+\b"),
    ("a NuGet key", ("oy2",), r"[a-z0-9]{43}\b"),
    ("an NVIDIA key", ("nvapi-",), r"[\w-]{64}"),
    ("a Pinecone key", ("pcsk_",), r"[A-Za-z0-9]{5,6}_[A-Za-z0-9]{63}"),
    ("a PlanetScale token", ("pscale_tkn_", "pscale_pw_", "pscale_oauth_"), r"[\w.-]{32,}+"),
    ("a PostHog key", ("phx_",), r"[A-Za-z0-9]{43,}+"),
    ("a Postman key", ("PMAK-",), r"[0-9a-f]{24}-[0-9a-f]{34}"),
    ("a Prefect key", ("pnu_",), r"[A-Za-z0-9]{36}"),
    ("a Pulumi token", ("pul-",), r"[0-9a-f]{40}"),
    ("a Sentry token", ("sntrys_eyJ",), r"[\w+/=]{60,}+"),
    ("a Shopify token", ("shpca_", "shppa_"), r"[0-9a-fA-F]{32}"),
    ("a Sonar token", ("squ_", "sqp_", "sqa_", "sqco_"), r"[A-Za-z0-9]{40,}+"),
    ("a Sourcegraph token", ("sgp_",), r"(?:(?:[0-9a-f]{16}|local)_)?[0-9a-f]{40}"),
    ("a Square token", ("sq0atp-", "sq0csp-"), r"[\w-]{22,}+"),
    ("a Supabase token", ("sbp_",), r"[0-9a-f]{40}"),
    ("a Supabase token", ("sb_secret_",), r"[\w-]{31,}+"),
    ("a Tailscale key", ("tskey-",), r"[a-z]{3,12}+-[A-Za-z0-9]{8,}+-[A-Za-z0-9]{20,}+"),
    ("a Twilio key", ("SK",), r"[0-9a-f]{32}\b"),
    ("a Typeform token", ("tfp_",), r"\w{40,}+"),
    ("a Vault token", ("hvb.",), r"[\w-]{100,}+"),
    ("an age key", ("AGE-SECRET-KEY-1",), r"[A-Z0-9]{58}"),
)
# By how many characters stand before each service's signature.
_AZURE_SERVICES = {76: ("+ASt", "ACDb", "+ABa", "APIM"), 42: ("+ACR",), 33: ("+ASb", "+AEh", "AIoT", "AzCa")}
_AZURE_EMULATORS = "Eby8vdM02x|C2y6yDjf5/R"  # their keys are the same for everyone
_ALONE = r"(?<![\w+/-])"
# What it is, what stands inside it, and its shape. The first group is the secret.
BY_SIGNATURE = (
    ("an Azure key", "JQQJ99", rf"{_ALONE}([A-Za-z0-9]{{52}}JQQJ99[A-Za-z0-9]{{26,30}}+)(?![\w+/])"),
    *(
        ("an Azure key", mark, rf"{_ALONE}([\w+/]{{{before}}}{re.escape(mark)}[\w+/]{{6}}=*+)(?![\w+/])")
        for before, marks in _AZURE_SERVICES.items()
        for mark in marks
    ),
    ("an Azure key", "AccountKey=", rf"AccountKey=(?!{_AZURE_EMULATORS})([A-Za-z0-9+/]{{86}}==)"),
    ("an Azure client secret", "Q~", rf"{_ALONE}([\w~.-]{{3}}[78]Q~[\w~.-]{{31,34}}+)(?![\w~+/])"),
    ("a Discord token", ".", r"([MNO](?<![\w+/-].)[TDjz][\w-]{22,24}+\.[\w-]{6}\.[\w-]{27,38}+)(?![\w-])"),
    ("a Mailchimp key", "-us", rf"{_ALONE}([0-9a-f]{{32}}-us\d{{1,2}}+)\b"),
    (
        "a Teams webhook",
        "office.com/webhook",
        r"office\.com/webhook(?:b2)?/([\w@-]{73}/IncomingWebhook/[\w/-]{60,}+)",
    ),
    ("a Teams webhook", "/paths/invoke", r"/paths/invoke[^\s\"']{1,300}?[&;]sig=([\w%-]{43,}+)"),
    ("a Telegram token", ":AA", r"(?<!\d)(\d{8,10}+:AA[\w-]{32,33}+)(?![\w-])"),
    ("a Terraform token", ".atlasv1.", r"(?<![A-Za-z0-9])([A-Za-z0-9]{14}\.atlasv1\.[\w=-]{60,}+)"),
)
# Hidden, but no reason to block: they open nothing real.
FOR_SANDBOXES = (("a Stripe test key", ("sk_test_", "rk_test_"), r"[A-Za-z0-9]{20,}+"),)
