package com.example.rides;

import java.util.Random;
import org.apache.flink.streaming.api.functions.source.SourceFunction;

/** The same 1,000 made-up rides on every start, and then nothing. */
public class RideFeed implements SourceFunction<Ride> {
    private static final String[] ZONES = {"airport", "harbour", "old-town", "station", "university"};
    private volatile boolean cancelled;

    @Override
    public void run(SourceContext<Ride> context) throws InterruptedException {
        Random random = new Random(7);
        for (int id = 0; id < 1000; id++) {
            Ride ride = new Ride();
            ride.id = id;
            ride.rider = "rider-" + random.nextInt(200);
            ride.driver = "driver-" + random.nextInt(40);
            ride.zone = ZONES[random.nextInt(ZONES.length)];
            ride.cents = 500 + random.nextInt(6000);
            synchronized (context.getCheckpointLock()) {
                context.collect(ride);
            }
        }
        while (!cancelled) Thread.sleep(20);
    }

    @Override
    public void cancel() {
        cancelled = true;
    }
}
