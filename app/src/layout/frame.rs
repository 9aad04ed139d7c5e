//! The header, navigation, notices and footer around a page.

use leptos::prelude::*;
use procura_engine::{Engine, identity::Profile};
use procura_gate::Rail;
use procura_rails::Realm;

use crate::{
    components::panel::LiveRegion,
    request_context::Flash,
    ui::{Callout, Glyph, Icon, Tone},
};

const WIDTH: &str = "mx-auto w-full max-w-6xl px-4 sm:px-6";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Public,
    Verify,
    BreakIt,
    Dashboard,
    Mandates,
    Budgets,
    Shopping,
    Gate,
    Approvals,
    Wallet,
    Seller,
    Statement,
    Shops,
    SellerSettings,
    Operator,
    Disputes,
    Books,
    Prices,
    Models,
    Faults,
    People,
}

/// Each role's name and sections. The first section is its front page.
const ROLES: [(&str, &[Section]); 4] = {
    use Section::*;
    [
        ("Buyer", &[Dashboard, Mandates, Budgets, Shopping, Gate, Approvals, Wallet]),
        ("Seller", &[Seller, Statement, Shops, SellerSettings]),
        ("Operator", &[Operator, Disputes, Books, Prices, Models, Faults, People]),
        ("Verify", &[Verify, BreakIt]),
    ]
};

impl Section {
    fn entry(self) -> (&'static str, &'static str) {
        match self {
            Self::Public => ("/", "Home"),
            Self::Verify => ("/verify", "Check"),
            Self::BreakIt => ("/break-it", "Break it"),
            Self::Dashboard => ("/dashboard", "Dashboard"),
            Self::Mandates => ("/mandates", "Mandates"),
            Self::Budgets => ("/budgets", "Budgets"),
            Self::Shopping => ("/shop", "Shop"),
            Self::Gate => ("/gate", "Gate"),
            Self::Approvals => ("/approvals", "Approvals"),
            Self::Wallet => ("/wallet", "Wallet"),
            Self::Seller => ("/seller", "Orders"),
            Self::Statement => ("/seller/statement", "Statement"),
            Self::Shops => ("/seller/shops", "Shops"),
            Self::SellerSettings => ("/seller/settings", "Settings"),
            Self::Operator => ("/operator", "Operations"),
            Self::Disputes => ("/operator/disputes", "Disputes"),
            Self::Books => ("/operator/books", "Books"),
            Self::Prices => ("/operator/prices", "Prices"),
            Self::Models => ("/operator/models", "Models"),
            Self::People => ("/operator/people", "People"),
            Self::Faults => ("/operator/faults", "Faults"),
        }
    }

    pub fn path(self) -> &'static str {
        self.entry().0
    }

    /// Whether the navigation offers it. Each use case checks for itself who may act.
    fn is_for(self, demo: bool, profile: Option<&Profile>) -> bool {
        match self {
            Self::Faults => demo,
            Self::People => !demo,
            _ if demo => true,
            Self::Operator => profile.is_some_and(|profile| profile.operator),
            Self::Seller => profile.is_some(),
            _ => true,
        }
    }

    /// The section with this path, or else the dashboard.
    pub fn at(path: &str) -> Self {
        let mut sections = ROLES.iter().flat_map(|(_, sections)| sections.iter().copied());
        sections.find(|section| section.path() == path).unwrap_or(Self::Dashboard)
    }
}

/// `waiting` is the number of purchases that wait for approval.
#[component]
pub fn Frame(
    section: Section,
    /// In the demo, what its payments are.
    banner: Option<String>,
    demo: bool,
    profile: Option<Profile>,
    waiting: u32,
    flash: Option<Flash>,
    children: Children,
) -> impl IntoView {
    let role =
        ROLES.into_iter().find(|(_, sections)| sections.len() > 1 && sections.contains(&section));
    let offered = |section: &Section| section.is_for(demo, profile.as_ref());
    let role = role.filter(|(_, sections)| sections.first().is_some_and(offered));
    let role = role.map(|(name, sections)| {
        (name, sections.iter().copied().filter(offered).collect::<Vec<_>>())
    });
    let roles = ROLES.into_iter().filter(|(_, sections)| sections.first().is_some_and(offered)).map(|(text, sections)| view! {
        <a href=sections.first().map(|front| front.path()) aria-current=sections.contains(&section).then_some("true")
            class="text-muted hover:text-ink aria-[current]:bg-sunken aria-[current]:text-ink rounded-lg px-2 py-2 text-sm font-medium sm:px-3">
            {text}
        </a>
    });
    let is_visitor = demo && profile.is_some();
    let has_passkey = profile.as_ref().is_some_and(|profile| profile.passkeys > 0);
    let (roles, name) = (roles.collect_view(), profile.and_then(|profile| profile.name));
    view! {
        <header class="border-line bg-surface border-b">
            <a href="#main" class="btn absolute top-2 left-2 not-focus:sr-only">"Skip to content"</a>
            {banner.map(|text| view! { <DemoBanner text /> })}
            {name.map(|name| view! {
                <p class=format!("{WIDTH} note flex justify-end gap-4 pt-2 text-xs")>
                    <span class="truncate">"Signed in as "<a href="/account" class="link">{name}</a></span>
                    <a href="/notifications" class="link shrink-0">"Notifications"</a>
                </p>
            })}
            <div class=format!("{WIDTH} flex h-16 items-center justify-between gap-2")>
                <a href="/" class="flex items-center gap-2.5 text-lg font-semibold tracking-tight">
                    <span class="bg-accent text-on-accent rounded-lg p-1"><Icon glyph=Glyph::MARK class="size-6" /></span>
                    <span class="max-[23.5rem]:sr-only">"Procura"</span>
                </a>
                <nav aria-label="Roles" class="flex sm:gap-1">{roles}</nav>
            </div>
            {role.map(|(name, sections)| view! { <RoleNav name sections section waiting /> })}
        </header>
        <main id="main" data-has-passkey=has_passkey.then_some("") class=format!("{WIDTH} flex-1 space-y-8 py-8 sm:py-12")>
            {flash.map(|flash| view! { <Notice flash /> })}
            {children()}
        </main>
        <footer class="border-line border-t">
            <div class=format!("{WIDTH} note flex flex-wrap justify-between gap-x-6 gap-y-2 py-6")>
                <p>"Procura: the old word for a power to sign on someone's behalf."</p>
                <p class="flex flex-wrap gap-x-5 gap-y-2">
                    {demo.then(|| match has_passkey {
                        true => view! { <a class="hover:text-ink" href="/account">"Your passkeys"</a> },
                        false => view! { <a class="hover:text-ink" href="/sign-in">"Sign in"</a> },
                    })}
                    {is_visitor.then(|| view! { <a class="hover:text-ink" href="/notifications">"Notifications"</a> })}
                    <a class="hover:text-ink" href="/attacks">"Attack replay"</a>
                    <a class="hover:text-ink" href="/agents.md">"For agents"</a>
                    <a class="hover:text-ink" href="/openapi.json">"OpenAPI"</a>
                    <a class="hover:text-ink" href="/.well-known/jwks.json">"Public keys"</a>
                </p>
            </div>
        </footer>
    }
}

/// A refusal stays on the screen, wherever the page is scrolled to, until it is dismissed.
#[component]
fn Notice(flash: Flash) -> impl IntoView {
    let Flash { text, failed } = flash;
    if !failed {
        return view! { <div role="status" data-testid="notice"><Callout tone=Tone::Good><p>{text}</p></Callout></div> }.into_any();
    }
    view! {
        <div data-refusal="" class="sticky top-2 z-10 rounded-lg shadow-lg has-checked:hidden">
            <div role="alert" data-testid="notice"><Callout tone=Tone::Bad><p class="pr-6 wrap-anywhere">{text}</p></Callout></div>
            <label class="text-muted absolute top-1.5 right-1.5 cursor-pointer rounded-lg p-3 has-focus-visible:outline-2">
                <input type="checkbox" aria-label="Dismiss" class="sr-only" /><Icon glyph=Glyph::CROSS />
            </label>
        </div>
    }
    .into_any()
}

pub fn demo_banner(engine: &Engine) -> String {
    let kind = if engine.site.admits_guests() { "Demo" } else { "Test server" };
    let paypal =
        if engine.payments.is_simulated() { "a PayPal simulator" } else { "PayPal's sandbox" };
    match engine.payments.realm(Rail::Razorpay) {
        Some(Realm::Test) => {
            format!("{kind} with {paypal} and Razorpay's test mode. No real money moves.")
        }
        Some(Realm::Simulator) if engine.payments.is_simulated() => {
            format!("{kind} with payment simulators. No real money moves.")
        }
        Some(Realm::Simulator) => {
            format!("{kind} with {paypal} and a Razorpay simulator. No real money moves.")
        }
        // A server with a banner refuses to start with a live key.
        Some(Realm::Live) | None => format!("{kind} with {paypal}. No real money moves."),
    }
}

#[component]
fn DemoBanner(text: String) -> impl IntoView {
    view! {
        <p class="bg-accent-soft text-accent px-4 py-1.5 text-center text-xs font-medium">
            {text}
        </p>
    }
}

#[component]
fn RoleNav(
    name: &'static str,
    sections: Vec<Section>,
    section: Section,
    waiting: u32,
) -> impl IntoView {
    let class = match sections.len() {
        ..=2 => "flex gap-8",
        _ => "flex justify-between gap-2 sm:justify-start sm:gap-6 md:gap-8",
    };
    let links = sections.into_iter().map(move |target| {
        let count = (target == Section::Approvals && waiting > 0).then(|| view! {
            <span class="bg-ask-soft text-ask rounded-full px-1.5 text-xs font-semibold">{waiting}<span class="sr-only">" waiting"</span></span>
        });
        // On a phone, Budgets is a tab of Mandates.
        let narrow = match (target, section) {
            (Section::Budgets, _) => "max-sm:hidden",
            (Section::Mandates, Section::Budgets) => "max-sm:border-accent max-sm:text-ink",
            _ => "",
        };
        view! {
            <a href=target.path() aria-current=(target == section).then_some("page")
                class=format!("{narrow} text-muted hover:text-ink aria-[current]:border-accent aria-[current]:text-ink flex items-center gap-1 border-b-2 border-transparent py-3 text-[0.8125rem] font-medium sm:text-sm")>
                {target.entry().1}
                {count}
            </a>
        }
    });
    view! {
        <nav aria-label=name class=format!("{WIDTH} -mb-px overflow-x-auto")>
            <LiveRegion id="role-nav" class>{links.collect_view()}</LiveRegion>
        </nav>
    }
}
