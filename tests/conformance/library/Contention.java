// Locks, waits and interrupts among many busy threads.
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;

public class Contention {
    static final class Account { long balance = 1000; }

    static final class Mailbox {
        private final ArrayDeque<int[]> items = new ArrayDeque<>();
        synchronized void put(int[] item) throws InterruptedException {
            while (items.size() == 4) wait();
            items.add(item);
            notifyAll();
        }
        synchronized int[] take() throws InterruptedException {
            while (items.isEmpty()) wait();
            notifyAll();
            return items.poll();
        }
    }

    interface Work { void run(int id) throws Exception; }

    static void together(int count, Work work) throws Exception {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int id = i;
            threads.add(new Thread(() -> {
                try { work.run(id); } catch (Exception e) { throw new AssertionError(e); }
            }));
        }
        threads.forEach(Thread::start);
        for (Thread thread : threads) thread.join();
    }

    static int turn;
    static volatile boolean stop;

    public static void main(String[] args) throws Exception {
        Account[] accounts = new Account[5];
        Arrays.setAll(accounts, i -> new Account());
        together(6, id -> {
            for (int i = 0; i < 100_000; i++) {
                int from = (id + i) % 4, to = from + 1;
                synchronized (accounts[from]) {
                    synchronized (accounts[to]) {
                        long moved = new long[] {i % 7 - 3}[0];
                        accounts[from].balance -= moved;
                        accounts[to].balance += moved;
                    }
                }
            }
        });
        System.out.println(Arrays.stream(accounts).map(account -> account.balance).toList());

        Mailbox mailbox = new Mailbox();
        LongAdder received = new LongAdder();
        together(6, id -> {
            for (int i = 0; i < 3000; i++) {
                if (id % 2 == 0) mailbox.put(new int[] {i}); else received.add(mailbox.take()[0]);
            }
        });
        System.out.println(received);

        ReentrantLock lock = new ReentrantLock(true);
        Condition changed = lock.newCondition();
        together(3, id -> {
            for (int i = 0; i < 1000; i++) {
                lock.lock();
                try {
                    while (turn % 3 != id) changed.await();
                    turn++;
                    changed.signalAll();
                } finally { lock.unlock(); }
            }
        });
        System.out.println(turn);

        ConcurrentHashMap<Integer, Integer> counts = new ConcurrentHashMap<>();
        together(500, id -> { for (int i = 0; i < 200; i++) counts.merge(i % 50, 1, Integer::sum); });
        System.out.println(new HashSet<>(counts.values()));

        together(3, id -> {
            if (id == 0) { Thread.sleep(30); stop = true; }
            while (!stop) { if (id == 1) synchronized (accounts) { turn++; } }
        });

        Object gate = new Object();
        Thread blocked = new Thread(() -> { synchronized (gate) { System.out.println("interrupted " + Thread.interrupted()); } });
        synchronized (gate) {
            blocked.start();
            while (blocked.getState() != Thread.State.BLOCKED) Thread.yield();
            blocked.interrupt();
        }
        blocked.join();
    }
}
