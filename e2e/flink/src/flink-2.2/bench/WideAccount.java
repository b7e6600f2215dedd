package bench;

public class WideAccount {
    public long id;
    public String owner;
    public String email;
    public String country;
    public long logins;
    public long createdAt;
    public double balance;
    public boolean active;
    public Integer score;
    public String note;
}
