package com.example.fleet;

public class Position {
    public float latitude;
    public float longitude;
    public long time;
}
