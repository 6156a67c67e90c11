/* Decides whose an epoch's gains are. Every count of a socket in use goes to some account. */
#include "component/clock.h"
#include "component/uncore/sharing/ledger.h"

struct epoch {
    struct tmk_sharing *sharing;
    struct tmk_claimant *claimants, *end;
    const uint64_t *gains;
    uint64_t ticks;
    bool stranger;
};

#define EACH_CLAIMANT(claimant, epoch)                                                             \
    for (struct tmk_claimant *claimant = (epoch)->claimants; claimant != (epoch)->end; claimant++)

static void add(_Atomic uint64_t *sum, uint64_t amount)
{
    if (amount)
        TMK_SET(*sum, TMK_GET(*sum) + amount);
}

/* A thread outside every region may be doing unmarked work, or sleeping in pthread_join. Only its
 * own process can ask the kernel which. */
static bool slept(const struct epoch *epoch, struct tmk_account *account)
{
    struct timespec used;
    if (TMK_GET(account->seat) != epoch->sharing->seat || clock_gettime(account->cpu_clock, &used))
        return false;
    uint64_t before = account->cpu_ns;
    account->cpu_ns = tmk_ns_of(used);
    return account->cpu_ns - before <
           tmk_scale(epoch->ticks, 1000000, epoch->sharing->ticks_per_ms) / 100;
}

static void gather(struct epoch *epoch)
{
    struct tmk_ledger *ledger = epoch->sharing->ledger;
    for (uint32_t i = 0; i < TMK_GET(ledger->accounts_used); i++) {
        struct tmk_account *account = &ledger->accounts[i];
        if (!atomic_load_explicit(&account->counts, memory_order_acquire))
            continue;
        unsigned depth = TMK_GET(account->depth) % TMK_LEVELS;
        struct tmk_claimant *claimant = epoch->end++;
        *claimant = (struct tmk_claimant){.account = account,
                                          .place = TMK_GET(account->path[depth]),
                                          .socket = TMK_GET(account->socket),
                                          .depth = depth,
                                          .first_muddled = TMK_LEVELS};
        if (TMK_GET(account->waiting))
            claimant->activity = depth ? TMK_WAITING_INSIDE : TMK_IDLE;
        else if (depth)
            claimant->activity = TMK_WORKING;
        else
            claimant->activity = slept(epoch, account) ? TMK_IDLE : TMK_BUSY_OUTSIDE;
    }
}

static bool is_on(const struct tmk_claimant *claimant, int socket)
{
    return claimant->socket == socket || claimant->socket == TMK_WHOLE_NODE ||
           socket == TMK_WHOLE_NODE;
}

/* A socket's own threads come first. If they are all idle, its traffic came from another socket. */
static int standing(const struct tmk_claimant *claimant, int socket)
{
    bool is_local = claimant->activity != TMK_IDLE && is_on(claimant, socket);
    return (int)claimant->activity + (is_local ? TMK_WORKING : 0);
}

/* The receivers get the gains. The parties are they, and whoever else may have caused some. */
static void choose_receivers(const struct epoch *epoch, int socket)
{
    int best = 0;
    EACH_CLAIMANT(claimant, epoch)
    if (standing(claimant, socket) > best)
        best = standing(claimant, socket);
    EACH_CLAIMANT(claimant, epoch)
    {
        int own = standing(claimant, socket);
        claimant->receives = own == best;
        claimant->is_party = own == best || own > TMK_WORKING ||
                             (best <= TMK_WORKING && claimant->activity != TMK_IDLE);
    }
}

static bool is_passive(const struct tmk_claimant *claimant)
{
    return claimant->activity == TMK_WAITING_INSIDE && !claimant->receives;
}

/* How many outer regions the parties have in common; TMK_LEVELS if all are in one place. */
static unsigned common_depth(const struct epoch *epoch, bool with_passive)
{
    const struct tmk_claimant *first = nullptr;
    unsigned common = TMK_LEVELS;
    bool differ = false;
    EACH_CLAIMANT(claimant, epoch)
    {
        if (!claimant->is_party || (is_passive(claimant) && !with_passive))
            continue;
        if (!first)
            first = claimant;
        differ |= claimant->place != first->place;
        unsigned level = 0;
        while (level < common && level < claimant->depth &&
               TMK_GET(claimant->account->path[level + 1]) ==
                   TMK_GET(first->account->path[level + 1]))
            level++;
        common = level;
    }
    return epoch->stranger ? 0 : differ ? common : TMK_LEVELS;
}

static void credit(const struct epoch *epoch, size_t value, bool pooled)
{
    uint64_t count = 0, left = epoch->gains[value];
    EACH_CLAIMANT(claimant, epoch)
    count += pooled ? claimant->is_party : claimant->receives;
    if (pooled)
        add(&epoch->sharing->ledger->pools[value].credited, left);
    for (struct tmk_claimant *claimant = epoch->claimants; count; claimant++) {
        if (!(pooled ? claimant->is_party : claimant->receives))
            continue;
        struct tmk_credit *to = &claimant->account->credits[value];
        uint64_t share = left / count--;
        add(pooled ? &to->pooled : claimant->depth ? &to->inside : &to->outside, share);
        left -= share;
        claimant->pools |= pooled;
    }
}

static void apportion_socket(const struct epoch *epoch, int socket)
{
    const struct tmk_sharing *sharing = epoch->sharing;
    choose_receivers(epoch, socket);
    unsigned among_all = common_depth(epoch, true);
    bool can_split = among_all < TMK_LEVELS && !epoch->stranger, muddled = false;
    EACH_CLAIMANT(claimant, epoch)
    can_split &= !claimant->is_party || TMK_GET(claimant->account->follows_core);

    for (size_t value = 0; value < sharing->spec.count; value++) {
        if (sharing->values[value].socket != socket)
            continue;
        bool pooled = can_split && sharing->values[value].is_memory_traffic;
        muddled |= !pooled && among_all < TMK_LEVELS;
        credit(epoch, value, pooled);
    }
    if (!muddled)
        return;
    /* A thread that waits in MPI spoils nobody's figure, but its own is in doubt. */
    unsigned among_active = common_depth(epoch, false);
    EACH_CLAIMANT(claimant, epoch)
    {
        unsigned clear = is_passive(claimant) ? among_all : among_active;
        unsigned first = claimant->depth || clear == TMK_LEVELS ? clear + 1 : 0;
        if (claimant->is_party && first < claimant->first_muddled)
            claimant->first_muddled = first;
    }
}

static bool is_first_of_its_socket(const struct tmk_sharing *sharing, size_t value)
{
    for (size_t earlier = 0; earlier < value; earlier++)
        if (sharing->values[earlier].socket == sharing->values[value].socket)
            return false;
    return true;
}

void tmk_apportion(struct tmk_sharing *sharing, const uint64_t *gains, uint64_t ticks,
                   bool stranger)
{
    struct epoch epoch = {sharing, sharing->claimants, sharing->claimants, gains, ticks, stranger};
    gather(&epoch);
    for (size_t value = 0; value < sharing->spec.count; value++)
        if (tmk_sharing_uses(sharing, value) && is_first_of_its_socket(sharing, value))
            apportion_socket(&epoch, sharing->values[value].socket);

    bool had_traffic = false; /* without it, no core's misses belong to this epoch */
    for (size_t value = 0; value < sharing->spec.count; value++)
        had_traffic |= gains[value] && sharing->values[value].is_memory_traffic;
    EACH_CLAIMANT(claimant, &epoch)
    {
        struct tmk_account *account = claimant->account;
        for (unsigned level = claimant->first_muddled; level <= claimant->depth; level++)
            atomic_fetch_add(&account->muddled[level], ticks);
        if (had_traffic && (claimant->pools || claimant->activity >= TMK_BUSY_OUTSIDE)) {
            add(&account->active_ticks, ticks);
            add(&account->pooled_ticks, claimant->pools ? ticks : 0);
        }
    }
}
